/** Benchmarks of the installed operator under thousands of jobs. They run only when named. */
package dev.longshore.tests.scale;
