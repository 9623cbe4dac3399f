package dev.longshore.controller;

import io.fabric8.kubernetes.api.model.authentication.TokenReviewBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the pod that a projected token was issued to. Answers are kept for a while, to spare the API server. */
final class PodTokens {
    record Bearer(String namespace, String podName, String podUid) {}

    private record Answer(Bearer bearer, Instant until) {}

    private static final Duration KEPT = Duration.ofMinutes(5);
    private static final int MAX_KEPT = 10_000;
    private static final Pattern SERVICE_ACCOUNT = Pattern.compile("system:serviceaccount:([^:]+):.*");

    private final KubernetesClient client;
    private final Map<String, Answer> answers = new ConcurrentHashMap<>();

    PodTokens(KubernetesClient client) {
        this.client = client;
    }

    Optional<Bearer> bearerOf(String token) {
        Instant now = Instant.now();
        Answer kept = answers.get(token);
        if (kept != null && now.isBefore(kept.until())) {
            return Optional.of(kept.bearer());
        }
        Optional<Bearer> bearer = review(token);
        answers.values().removeIf(answer -> !now.isBefore(answer.until()));
        if (answers.size() < MAX_KEPT) {
            bearer.ifPresent(found -> answers.put(token, new Answer(found, now.plus(KEPT))));
        }
        return bearer;
    }

    private Optional<Bearer> review(String token) {
        var status = client.tokenReviews()
                .create(new TokenReviewBuilder()
                        .withNewSpec()
                        .withToken(token)
                        .withAudiences(ExecutorPod.TOKEN_AUDIENCE)
                        .endSpec()
                        .build())
                .getStatus();
        if (!Boolean.TRUE.equals(status.getAuthenticated())
                || !status.getAudiences().contains(ExecutorPod.TOKEN_AUDIENCE)) {
            return Optional.empty();
        }
        Matcher account = SERVICE_ACCOUNT.matcher(status.getUser().getUsername());
        List<String> names =
                status.getUser().getExtra().getOrDefault("authentication.kubernetes.io/pod-name", List.of());
        List<String> uids = status.getUser().getExtra().getOrDefault("authentication.kubernetes.io/pod-uid", List.of());
        return account.matches() && names.size() == 1 && uids.size() == 1
                ? Optional.of(new Bearer(account.group(1), names.get(0), uids.get(0)))
                : Optional.empty();
    }
}
