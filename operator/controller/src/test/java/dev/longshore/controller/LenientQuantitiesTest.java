package dev.longshore.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.longshore.crds.LoadQuota;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LenientQuantitiesTest {
    @ParameterizedTest
    @CsvSource({"'\"\"', ''", "'\"lots\"', lots", "'\"50Mi\"', 50Mi", "1000, 1000"})
    void anyTextThatTheApiServerTakesCanBeRead(String json, String text) {
        LoadQuota quota = LeanClient.serialization()
                .unmarshal(
                        "{\"apiVersion\": \"longshore.dev/v1\", \"kind\": \"LoadQuota\", \"spec\": {\"maxBytesPerSecond\": "
                                + json + "}}",
                        LoadQuota.class);
        assertThat(quota.getSpec().maxBytesPerSecond()).hasToString(text);
    }
}
