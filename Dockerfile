FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    mvn -B -q -Dquick -Dmaven.test.skip -pl dist -am package \
 && mkdir /opt/sluice \
 && tar -xzf dist/target/sluice-*.tar.gz -C /opt/sluice --strip-components=1

FROM eclipse-temurin:17-jre
COPY --from=build /opt/sluice /opt/sluice
ENV PATH=/opt/sluice/bin:$PATH
# The first run archives the classes for quicker starts. A new volume takes its directory's owner.
RUN sluice --version \
 && useradd --uid 10001 --user-group --no-create-home sluice \
 && install -d -o sluice -g sluice -m 700 /data \
 && install -d -o sluice -g sluice \
    /passwords/admin /passwords/prometheus /passwords/grafana /passwords/demo
USER 10001:10001
# The broker refuses this address until it has a user, or --allow-anonymous.
ENV SLUICE_BIND=0.0.0.0 SLUICE_DATA_DIR=/data
VOLUME /data
EXPOSE 7400 6379 7401
HEALTHCHECK --interval=5s --timeout=5s --start-period=5m \
    CMD ["bash", "/opt/sluice/deploy/scripts/healthy.sh"]
ENTRYPOINT ["sluice"]
CMD ["serve"]
