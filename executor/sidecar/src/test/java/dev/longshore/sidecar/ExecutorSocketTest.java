package dev.longshore.sidecar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.longshore.protocol.Frames;
import dev.longshore.protocol.Outcome;
import dev.longshore.protocol.Reply;
import dev.longshore.protocol.Report;
import dev.longshore.protocol.Task;
import dev.longshore.protocol.Wire;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class ExecutorSocketTest {
    @Test
    @Timeout(30)
    void changesAndMissedRepliesAreReportedAtOnceAndADisconnectEndsTheWait(@TempDir Path folder) throws Exception {
        Path socket = Files.createFile(folder.resolve("stale.sock"));
        try (var operator = new ScriptedOperator(folder)) {
            var serving = new FutureTask<Void>(() -> {
                ExecutorSocket.serve(socket, operator.sidecar);
                return null;
            });
            new Thread(serving).start();
            try (SocketChannel executor = await().ignoreExceptions()
                    .until(() -> SocketChannel.open(UnixDomainSocketAddress.of(socket)), SocketChannel::isOpen)) {
                assertThat(read(executor)).isEqualTo(new Report(1, false, List.of()));

                long hour = TimeUnit.HOURS.toMillis(1);
                var order = new Reply.Order(1, 0, 1, Optional.of(new Task.Forget()));
                byte[] reply =
                        Wire.encode(new Reply(1, Optional.of(ScriptedOperator.JOB), List.of(order), hour, hour, 0));
                Report report;
                do {
                    Frames.write(executor, reply);
                    report = read(executor);
                } while (report.lanes().get(0).running());
                assertThat(report.lanes().get(0).outcome()).contains(new Outcome.Forgotten());

                Frames.write(executor, new byte[0]);
                assertThat(read(executor).sequence()).isEqualTo(report.sequence() + 1);
                Frames.write(executor, reply);
            }
            serving.get();
        }
    }

    private static Report read(SocketChannel executor) throws IOException {
        return Wire.decode(Frames.read(executor), Report.class);
    }
}
