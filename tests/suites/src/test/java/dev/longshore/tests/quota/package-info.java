/** Quotas, admission and a job's controls, on a real cluster. Rate limits set the pace, not the machine. */
package dev.longshore.tests.quota;
