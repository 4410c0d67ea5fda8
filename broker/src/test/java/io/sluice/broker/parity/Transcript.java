package io.sluice.broker.parity;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One titled sequence from the files under {@code replies/}, whose README gives the notation. */
record Transcript(String title, List<Step> steps) {

  record Step(String location, String request, String reply) {}

  static List<Transcript> loadAll() throws IOException, URISyntaxException {
    List<Transcript> transcripts = new ArrayList<>();
    try (Stream<Path> files =
        Files.list(Path.of(Transcript.class.getResource("/replies").toURI()))) {
      for (Path file : files.filter(path -> path.toString().endsWith(".txt")).sorted().toList()) {
        transcripts.addAll(parse(file.getFileName().toString(), Files.readAllLines(file)));
      }
    }
    if (transcripts.isEmpty()) {
      throw new IOException("There are no transcripts under replies/");
    }
    return transcripts;
  }

  private static List<Transcript> parse(String file, List<String> lines) {
    List<Transcript> transcripts = new ArrayList<>();
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i);
      if (line.startsWith("## ")) {
        transcripts.add(new Transcript(file + ": " + line.substring(3), new ArrayList<>()));
      } else if (!line.isEmpty() && !line.startsWith("#")) {
        Step step = new Step(file + ":" + (i + 1), line, lines.get(i + 1));
        transcripts.get(transcripts.size() - 1).steps().add(step);
        i++;
      }
    }
    return transcripts;
  }
}
