package io.sluice.client.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;

/** A user and a password. */
public record Credentials(String user, String password) {
  String authorization() {
    return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
  }

  @Override
  public String toString() {
    return "(a login)";
  }
}
