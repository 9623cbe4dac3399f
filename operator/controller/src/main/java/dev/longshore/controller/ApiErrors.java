package dev.longshore.controller;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the API server's refusals mean to us. */
final class ApiErrors {
    private ApiErrors() {}

    static boolean conflict(KubernetesClientException error) {
        return error.getCode() == HttpURLConnection.HTTP_CONFLICT;
    }

    static boolean notFound(KubernetesClientException error) {
        return error.getCode() == HttpURLConnection.HTTP_NOT_FOUND;
    }

    /** The server understood the request and won't take it, so sending it again at once is no use. */
    static boolean refusal(KubernetesClientException error) {
        return Set.of(400, 403, 404, 413, 422).contains(error.getCode());
    }

    static String sentence(KubernetesClientException error) {
        return sentence(
                error.getStatus() == null
                        ? error.getMessage()
                        : error.getStatus().getMessage());
    }

    static String sentence(@Nullable String text) {
        return requireNonNullElse(text, "no reason given")
                .strip()
                .replaceAll("\\s+", " ")
                .replaceFirst("\\.*$", ".");
    }
}
