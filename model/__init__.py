"""The world around the processes: rings, links, timers, faults, traces and the simulator."""
