package dev.longshore.crds;

import java.util.Map;

/** Gives {@code params} a schema that takes whole numbers too, which Jackson reads as their text. */
interface ParamsSchema extends Map<String, io.fabric8.kubernetes.api.model.IntOrString> {}
