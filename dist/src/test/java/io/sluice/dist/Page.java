package io.sluice.dist;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One page of the manual. */
record Page(Path file, String text) {
  static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

  private static final Pattern BLOCK =
      Pattern.compile("(?ms)(<!-- not run: [^\\n]+ -->\\n\\s*)?^ *```(\\w*)\\n(.*?)^ *```$");

  static List<Page> all() throws IOException {
    List<Page> pages = new ArrayList<>();
    try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
      for (Path file :
          Stream.concat(Stream.of(ROOT.resolve("README.md")), docs.sorted()).toList()) {
        if (file.toString().endsWith(".md")) {
          pages.add(new Page(file, Files.readString(file)));
        }
      }
    }
    return pages;
  }

  /** Returns its code in one language, but for blocks that say why they cannot be run. */
  List<String> snippets(String language) {
    return BLOCK
        .matcher(text)
        .results()
        .filter(block -> block.group(1) == null && block.group(2).equals(language))
        .map(block -> block.group(3).stripIndent())
        .toList();
  }

  List<String> links() {
    return Pattern.compile("]\\(([^)\\s]+)\\)")
        .matcher(prose())
        .results()
        .map(link -> link.group(1))
        .toList();
  }

  /** Returns what a link may have after its {@code #}. */
  List<String> anchors() {
    return prose()
        .lines()
        .filter(line -> line.startsWith("#"))
        .map(
            line ->
                line.replaceFirst("#+ ", "")
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("[^\\w -]", "")
                    .replace(' ', '-'))
        .toList();
  }

  private String prose() {
    return BLOCK.matcher(text).replaceAll("");
  }

  @Override
  public String toString() {
    return file.getFileName().toString();
  }
}
