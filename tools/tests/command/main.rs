//! Runs the `fnavk` command as a user does.

#![cfg(target_os = "linux")]

mod bench;
mod compare;
mod demo;
mod install;
mod recording;
mod replay;
mod support;
