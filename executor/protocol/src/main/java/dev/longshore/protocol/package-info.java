/** What the operator and an executor say to each other: tasks, splits, receipts and progress, as plain records. */
package dev.longshore.protocol;
