package dev.longshore.protocol;

/** Where a driver that isn't bundled comes from: a path, in an image or not, or a URL and its digest. The rest are empty. */
public record DriverSource(String image, String path, String url, String sha256) {}
