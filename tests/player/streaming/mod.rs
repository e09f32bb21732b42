//! Open speech on sockets and in commands, subtitle files, and the way to a real sound device.

mod clients;
mod commands;
mod device;
