# A broker, Prometheus and Grafana, all on loopback. See docs/monitoring.md.
#
#   docker compose --profile demo up --build --detach
#   docker compose exec grafana cat /passwords/grafana/password
name: sluice

x-confined: &confined
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-sluice: &sluice
  <<: *confined
  build: .
  read_only: true
  tmpfs: [/tmp]

x-script: &script
  <<: *sluice
  entrypoint: [bash]
  healthcheck: {disable: true}

x-add-user: &add-user
  <<: *script
  environment:
    SLUICE_SERVER: sluice://broker:7400
    SLUICE_USER: admin
    SLUICE_PASSWORD_FILE: /passwords/admin/password
  depends_on:
    broker: {condition: service_healthy}

services:
  # Each password has a volume of its own, so that a container sees only those that it needs.
  passwords:
    <<: *script
    command:
      - /opt/sluice/deploy/scripts/make-passwords.sh
      - /passwords/admin/password
      - /passwords/prometheus/password
      - /passwords/grafana/password
      - /passwords/demo/password
    network_mode: none
    volumes:
      - admin-password:/passwords/admin
      - prometheus-password:/passwords/prometheus
      - grafana-password:/passwords/grafana
      - demo-password:/passwords/demo

  broker:
    <<: *sluice
    command: [serve, --memory, 1g, --admin-password-file, /passwords/admin/password]
    # For `docker compose exec broker sluice ...`.
    environment:
      SLUICE_USER: admin
      SLUICE_PASSWORD_FILE: /passwords/admin/password
    # The rest is for those commands.
    mem_limit: 1536m
    ports:
      - 127.0.0.1:7400:7400
      - 127.0.0.1:6379:6379
      - 127.0.0.1:7401:7401
    volumes:
      - data:/data
      - admin-password:/passwords/admin:ro
    healthcheck:
      test: [CMD, bash, /opt/sluice/deploy/scripts/healthy.sh]
    restart: unless-stopped
    depends_on:
      passwords: {condition: service_completed_successfully}

  prometheus-user:
    <<: *add-user
    command:
      - /opt/sluice/deploy/scripts/add-user.sh
      - prometheus
      - --monitor=*
      - --new-password-file=/passwords/prometheus/password
    volumes:
      - admin-password:/passwords/admin:ro
      - prometheus-password:/passwords/prometheus:ro

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus-data:/prometheus
      - prometheus-password:/passwords/prometheus:ro
    restart: unless-stopped
    depends_on:
      prometheus-user: {condition: service_completed_successfully}

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.1
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - ./deploy/grafana:/etc/grafana:ro
      - grafana-data:/var/lib/grafana
      - grafana-password:/passwords/grafana:ro
    restart: unless-stopped
    depends_on:
      passwords: {condition: service_completed_successfully}

  demo-user:
    <<: *add-user
    profiles: [demo]
    command:
      - /opt/sluice/deploy/scripts/add-user.sh
      - demo
      - --admin=demo.*
      - --new-password-file=/passwords/demo/password
    volumes:
      - admin-password:/passwords/admin:ro
      - demo-password:/passwords/demo:ro

  demo:
    <<: *script
    profiles: [demo]
    command: [/opt/sluice/deploy/scripts/demo.sh]
    init: true
    environment:
      SLUICE_SERVER: sluice://broker:7400
      SLUICE_USER: demo
      SLUICE_PASSWORD_FILE: /passwords/demo/password
    volumes:
      - demo-password:/passwords/demo:ro
    restart: unless-stopped
    depends_on:
      demo-user: {condition: service_completed_successfully}

volumes:
  data:
  prometheus-data:
  grafana-data:
  admin-password:
  prometheus-password:
  grafana-password:
  demo-password:
