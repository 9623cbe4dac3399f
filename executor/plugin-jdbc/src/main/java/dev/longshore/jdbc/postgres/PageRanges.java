package dev.longshore.jdbc.postgres;

import dev.longshore.protocol.Cut;
import dev.longshore.protocol.Split;
import java.util.ArrayList;
import java.util.List;

/** Cuts a table into ranges of page numbers that hold about equal bytes. A range covers those pages of every partition. */
final class PageRanges {
    private PageRanges() {}

    /** @param share of the bytes that the filter leaves */
    static Cut cut(List<SourceCatalog.Storage> parts, int slices, double share) {
        long pages =
                parts.stream().mapToLong(SourceCatalog.Storage::pages).max().orElse(0);
        long total = bytesBelow(parts, pages);
        List<String> bounds = new ArrayList<>();
        List<Long> bytes = new ArrayList<>();
        long start = 0;
        for (int slice = 1; slice < slices; slice++) {
            long bound = firstPageReaching(parts, (long) ((double) total * slice / slices), start + 1, pages);
            if (bound >= pages) {
                break;
            }
            bounds.add(Long.toString(bound));
            bytes.add(bytesBelow(parts, bound) - bytesBelow(parts, start));
            start = bound;
        }
        bytes.add(total - bytesBelow(parts, start));
        return new Cut(
                Cut.Method.PAGES,
                "",
                false,
                bounds,
                bytes.stream().map(all -> (long) (all * share)).toList());
    }

    private static long firstPageReaching(List<SourceCatalog.Storage> parts, long bytes, long from, long to) {
        long low = from;
        long high = to;
        while (low < high) {
            long middle = (low + high) / 2;
            if (bytesBelow(parts, middle) >= bytes) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    private static long bytesBelow(List<SourceCatalog.Storage> parts, long page) {
        long bytes = 0;
        for (SourceCatalog.Storage part : parts) {
            bytes += page >= part.pages() ? part.bytes() : (long) ((double) part.bytes() * page / part.pages());
        }
        return bytes;
    }

    /** Empty for the whole table. */
    static String condition(Split split) {

        List<String> conditions = new ArrayList<>();
        split.lower().ifPresent(page -> conditions.add("ctid >= '(" + Long.parseLong(page) + ",0)'::tid"));
        split.upper().ifPresent(page -> conditions.add("ctid < '(" + Long.parseLong(page) + ",0)'::tid"));
        return String.join(" AND ", conditions);
    }
}
