package dev.longshore.tests.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** Every status that the jobs of some namespaces go through, with the moment at which it was seen. */
public final class StatusLog implements AutoCloseable {
    public record Entry(Instant at, Job job, JsonNode status) {
        public int granted() {
            return status.at("/grant/connections").asInt();
        }

        public String phase() {
            return status.path("phase").asText();
        }
    }

    private static final ObjectMapper JSON = new ObjectMapper();

    private final List<Entry> entries = new CopyOnWriteArrayList<>();
    private final Watch watch;

    public StatusLog(List<Namespace> namespaces) {
        String format = "--output=jsonpath={.metadata.namespace} {.metadata.name} {.status}{'\\n'}";
        watch = new Watch(
                Cluster.kubectl("default", "get", "loadjobs", "--all-namespaces", "--watch", format), line -> {
                    String[] words = line.split(" ", 3);
                    var namespace = new Namespace(words[0]);
                    if (namespaces.contains(namespace) && !words[2].isEmpty()) {
                        try {
                            entries.add(
                                    new Entry(Instant.now(), new Job(namespace, words[1]), JSON.readTree(words[2])));
                        } catch (IOException e) {
                            throw new UncheckedIOException(e);
                        }
                    }
                });
    }

    public List<Entry> entries() {
        return List.copyOf(entries);
    }

    public Collection<Entry> latest() {
        Map<Job, Entry> latest = new HashMap<>();
        entries.forEach(entry -> latest.put(entry.job(), entry));
        return latest.values();
    }

    /** From the first grant on: the time-weighted share of the quota that was granted while some job was queued. */
    public double shareGrantedWhileJobsWaited(int quota) {
        Map<Job, Entry> latest = new HashMap<>();
        double granted = 0;
        double offered = 0;
        Instant since = null;
        for (Entry entry : entries) {
            if (since != null
                    && latest.values().stream().anyMatch(job -> job.phase().equals("Queued"))) {
                double millis = Duration.between(since, entry.at()).toMillis();
                // One job's grant may be stored before another's return is, which must not raise the figure.
                granted += millis
                        * Math.min(
                                quota,
                                latest.values().stream()
                                        .mapToInt(Entry::granted)
                                        .sum());
                offered += millis * quota;
            }
            latest.put(entry.job(), entry);
            since = since != null || entry.granted() > 0 ? entry.at() : null;
        }
        return granted / offered;
    }

    @Override
    public void close() {
        watch.close();
    }
}
