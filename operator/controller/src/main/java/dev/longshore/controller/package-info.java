/** Acts on core's decisions: reconcilers, executor pods, status, events and the heartbeat endpoint. */
package dev.longshore.controller;
