package dev.longshore.controller;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WriteQueueTest {
    @Test
    void anActiveJobIsWrittenWhileThousandsOfQueuedOnesWait() {
        var apiServer = new CompletableFuture<Void>();
        Set<String> written = ConcurrentHashMap.newKeySet();
        var queue = new WriteQueue(uid -> {
            if (uid.startsWith("queued")) {
                apiServer.join();
            }
            written.add(uid);
            return Optional.empty();
        });

        IntStream.range(0, 2000).forEach(index -> queue.add("queued" + index, true));
        queue.add("running", false);

        await().until(() -> written.equals(Set.of("running")));
        apiServer.complete(null);
        await().until(() -> written.size() == 2001);
    }

    @Test
    void aJobIsWrittenAgainForAsLongAsItAsks() {
        var times = new AtomicInteger();
        new WriteQueue(uid -> times.incrementAndGet() < 5 ? Optional.of(Duration.ofMillis(1)) : Optional.empty())
                .add("job", false);

        await().until(() -> times.get() == 5);
    }
}
