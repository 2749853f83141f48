//! Runs a child so that whoever started us can treat us as that child: it gets our signals, and we end as it ended.

use std::ffi::c_int;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode, ExitStatus};
use std::{io, mem, ptr};

const FORWARDED: [c_int; 8] = [
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGQUIT,
    libc::SIGABRT,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGALRM,
    libc::SIGTERM,
];

/// Call this on the only thread. The signals stay blocked afterwards, so that a late one cannot change how we end.
pub fn run(mut command: Command) -> io::Result<ExitStatus> {
    let awaited = signal_set(FORWARDED.into_iter().chain([libc::SIGCHLD]));
    let mut inherited = signal_set([]);
    // SAFETY: both sets are initialised, and no handler is installed. If SIGCHLD were ignored, no status would be kept.
    unsafe {
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        libc::sigprocmask(libc::SIG_BLOCK, &awaited, &mut inherited);
    }
    // SAFETY: the closure only makes system calls, which is allowed between `fork` and `exec`.
    unsafe {
        command.pre_exec(move || {
            // SIGKILL cannot be forwarded, so the kernel is asked to pass it on.
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            libc::sigprocmask(libc::SIG_SETMASK, &inherited, ptr::null_mut());
            Ok(())
        });
    }

    let mut child = command.spawn()?;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        // SAFETY: zero is a value of every field, and the child's id is not reused before we have waited for it.
        unsafe {
            let mut info: libc::siginfo_t = mem::zeroed();
            let signal = libc::sigwaitinfo(&awaited, &mut info);
            // The terminal sends these to the whole process group, so the child has one already.
            let is_from_keyboard = matches!(signal, libc::SIGINT | libc::SIGQUIT) && info.si_code == libc::SI_KERNEL;
            if FORWARDED.contains(&signal) && !is_from_keyboard {
                libc::kill(child.id() as libc::pid_t, signal);
            }
        }
    }
}

/// Gives the child's exit code, or dies of the signal that killed it.
pub fn end_as(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else {
        return ExitCode::from(status.code().unwrap_or(1) as u8);
    };
    // SAFETY: plain system calls with an initialised set. The first keeps a core dump of ours from replacing the game's.
    unsafe {
        libc::prctl(libc::PR_SET_DUMPABLE, 0);
        libc::signal(signal, libc::SIG_DFL);
        libc::sigprocmask(libc::SIG_UNBLOCK, &signal_set([signal]), ptr::null_mut());
        libc::raise(signal);
    }
    ExitCode::from(128 + signal as u8)
}

fn signal_set(signals: impl IntoIterator<Item = c_int>) -> libc::sigset_t {
    // SAFETY: `sigemptyset` initialises the set before anything is added.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&mut set);
        for signal in signals {
            libc::sigaddset(&mut set, signal);
        }
        set
    }
}
