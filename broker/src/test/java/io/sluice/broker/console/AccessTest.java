package io.sluice.broker.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.sluice.client.Admin;
import io.sluice.client.Grant;
import io.sluice.client.Policy;
import io.sluice.client.UserChange;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

class AccessTest extends ConsoleFixture {
  private static void logIn(String user, String password) {
    browser.type("[name=user]", user);
    browser.type("[name=password]", password, Keys.ENTER);
  }

  @Test
  void aLoginShowsWhatItsGrantsAllowUntilItEnds() {
    expectComplaints("status of 401", "status of 403");
    fill("orders", 3);
    fill("secrets", 1);
    fetch(consumer("worker"), "orders", "billing", 1);
    UserChange root = UserChange.NONE.withPassword("root-password").grant(Grant.admin("*"));
    admin.users().create("root", root).join();
    Admin asRoot = closeLater(Admin.connect(broker.url().replace("//", "//root:root-password@")));
    String password = "pässword: ☃";
    UserChange viewer = UserChange.NONE.withPassword(password).grant(Grant.monitor("orders"));
    asRoot.users().create("viewer", viewer).join();

    open("group?topic=orders&group=billing&tab=pending");
    logIn("viewer", "not the password");
    browser.sees(".login .problem", "password");
    assertThat(browser.run("return sessionStorage.length")).isEqualTo(0L);
    logIn("viewer", password);
    browser.sees(".findings", "is behind");
    browser.sees("section .problem", "You lack a right", "consume");
    browser.click(".heading", "Pause");
    browser.click("dialog .actions", "Pause");
    browser.sees("dialog .problem", "You lack a right", "admin");
    assertThat(asRoot.describeGroup("orders", "billing").join().paused()).isFalse();

    open("topics");
    browser.driver().navigate().refresh();
    browser.lists(FIRST_CELLS, List.of("orders"));
    browser.sees("#bar", "viewer");
    assertThat(browser.run("return localStorage.length + document.cookie")).isEqualTo("0");
    browser.click("#bar", "Log out");
    browser.sees("h1", "Log in");
    assertThat(browser.run("return sessionStorage.length")).isEqualTo(0L);

    logIn("viewer", password);
    browser.lists(FIRST_CELLS, List.of("orders"));
    asRoot.users().delete("viewer").join();
    refresh();
    browser.sees("h1", "Log in");
  }

  @Test
  void aPageOfAnotherOriginCanNeitherReadNorChangeNorFrame() throws IOException {
    expectComplaints("CORS", "ERR_FAILED", "ERR_BLOCKED", "status of 403", "frame-ancestors");
    admin.setPolicy("orders", "billing", Policy.EMPTY).join();
    String attempts =
        """
        const api = arguments[0] + 'api/Admin/';
        const body = JSON.stringify({ topic: 'orders', group: 'billing', paused: true });
        const json = { method: 'POST', body, headers: { 'content-type': 'application/json' } };
        const read = (url, options) => fetch(url, options).then((reply) => reply.text(), () => '');
        const replies = await Promise.all([
          read(api + 'PauseGroup', json),
          read(api + 'PauseGroup', { ...json, mode: 'no-cors' }),
          read(api + 'PauseGroup', { method: 'POST', body }),
          read(arguments[0] + 'metrics'),
        ]);
        return replies.join('');
        """;

    browser.driver().get(anotherSite());
    assertThat(browser.run(attempts, consoleUrl())).isEqualTo("");
    assertThat(admin.describeGroup("orders", "billing").join().paused()).isFalse();
    browser.run(
        """
        const frame = Object.assign(document.createElement('iframe'), { src: arguments[0] });
        await new Promise((loaded) => document.body.append(Object.assign(frame, { onload: loaded })));
        """,
        consoleUrl());
    browser.driver().switchTo().frame(0);
    assertThat(browser.texts(".brand")).isEmpty();
    browser.driver().switchTo().defaultContent();

    // The same calls work from the console's own origin, so it was the origin that stopped them.
    expectComplaints("status of 400");
    open("groups");
    assertThat(browser.run(attempts, consoleUrl())).asString().contains("billing");
    assertThat(admin.describeGroup("orders", "billing").join().paused()).isTrue();
  }

  private String anotherSite() throws IOException {
    HttpServer site =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    site.createContext(
        "/",
        exchange -> {
          byte[] page = "<!doctype html><title>Another site</title>".getBytes(UTF_8);
          exchange.getResponseHeaders().set("Content-Type", "text/html");
          exchange.sendResponseHeaders(200, page.length);
          exchange.getResponseBody().write(page);
          exchange.close();
        });
    site.start();
    closeLater(() -> site.stop(0));
    String url = "http://127.0.0.1:" + site.getAddress().getPort() + "/";
    origins.add(url);
    return url;
  }
}
