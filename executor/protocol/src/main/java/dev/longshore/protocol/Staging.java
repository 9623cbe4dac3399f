package dev.longshore.protocol;

import java.util.List;

/** What a target holds for one table in one epoch. */
public record Staging(Cut cut, List<Receipt> receipts) {
    public Staging {
        receipts = List.copyOf(receipts);
    }
}
