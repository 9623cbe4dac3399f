/** Holds the modules to the dependencies that the design allows. */
package dev.longshore.tests.architecture;
