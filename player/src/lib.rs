//! The shell: command line, window, sockets, threads and clocks.
