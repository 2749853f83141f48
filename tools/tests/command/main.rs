//! Runs the `fnavk` command as a user does.

#![cfg(target_os = "linux")]

mod bench;
mod capture;
mod compare;
mod compile;
mod demo;
mod dump;
mod fallback;
mod games;
mod install;
mod interruption;
mod keys;
mod mock;
mod profile;
mod recording;
mod replay;
mod run;
mod support;
