//! The background's queue. Of the jobs whose time has come, the one with the lowest priority value runs first.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::log::lock;

/// The number in each key keeps equals in the order in which they came.
struct State<P, J> {
    due: BTreeMap<(P, u64), J>,
    later: BTreeMap<(Instant, u64), (P, J)>,
    added: u64,
    running: usize,
    /// Threads in [`Jobs::finish`]. While there is one, every job is due.
    waiters: usize,
    is_closed: bool,
}

impl<P, J> State<P, J> {
    fn unfinished(&self) -> usize {
        self.due.len() + self.later.len() + self.running
    }
}

pub struct Jobs<P, J> {
    state: Mutex<State<P, J>>,
    has_work: Condvar,
    is_idle: Condvar,
}

impl<P, J> Default for Jobs<P, J> {
    fn default() -> Self {
        let (due, later) = Default::default();
        let state = State { due, later, added: 0, running: 0, waiters: 0, is_closed: false };
        Self { state: Mutex::new(state), has_work: Condvar::new(), is_idle: Condvar::new() }
    }
}

impl<P: Ord + Copy, J> Jobs<P, J> {
    /// The job does not start before `start`.
    pub fn add(&self, priority: P, start: Instant, job: J) {
        let mut state = lock(&self.state);
        if state.is_closed {
            return;
        }
        state.added += 1;
        let key = (start, state.added);
        // A thread that sleeps until an earlier job's time need not wake for this one.
        let is_next = state.later.first_key_value().is_none_or(|(first, _)| start < first.0);
        state.later.insert(key, (priority, job));
        if is_next || state.waiters > 0 || start <= Instant::now() {
            self.has_work.notify_one();
        }
    }

    /// Gives each waiting job a new priority, or drops it.
    pub fn revise(&self, revised: impl Fn(P, &J) -> Option<P>) {
        let state = &mut *lock(&self.state);
        let due = std::mem::take(&mut state.due).into_iter();
        state.due = due.filter_map(|((priority, at), job)| Some(((revised(priority, &job)?, at), job))).collect();
        state.later.retain(|_, (priority, job)| revised(*priority, job).map(|new| *priority = new).is_some());
        self.is_idle.notify_all();
    }

    pub fn unfinished(&self) -> usize {
        lock(&self.state).unfinished()
    }

    /// Makes every job due, and waits for at most `limit` until none is left.
    pub fn finish(&self, limit: Duration) {
        let mut state = lock(&self.state);
        if state.unfinished() > 0 {
            state.waiters += 1;
            self.has_work.notify_all();
            let waited = self.is_idle.wait_timeout_while(state, limit, |state| state.unfinished() > 0);
            waited.unwrap_or_else(PoisonError::into_inner).0.waiters -= 1;
        }
    }

    /// Drops the waiting jobs and any that come later, and ends [`Self::work`].
    pub fn close(&self) {
        lock(&self.state).is_closed = true;
        self.revise(|_, _| None);
        self.has_work.notify_all();
    }

    pub fn work(&self, run: impl Fn(J)) {
        while let Some(job) = self.next() {
            // If a compile panics, the first draw that needs it finds that out and reports it.
            let _ = catch_unwind(AssertUnwindSafe(|| run(job)));
            lock(&self.state).running -= 1;
            self.is_idle.notify_all();
        }
    }

    fn next(&self) -> Option<J> {
        let mut state = lock(&self.state);
        while !state.is_closed {
            let (now, is_hurried) = (Instant::now(), state.waiters > 0);
            while let Some(entry) = state.later.first_entry().filter(|entry| is_hurried || entry.key().0 <= now) {
                let ((_, at), (priority, job)) = entry.remove_entry();
                state.due.insert((priority, at), job);
            }
            if let Some((_, job)) = state.due.pop_first() {
                state.running += 1;
                if !state.due.is_empty() {
                    self.has_work.notify_one();
                }
                return Some(job);
            }
            state = match state.later.first_key_value().map(|(key, _)| key.0 - now) {
                Some(pause) => self.has_work.wait_timeout(state, pause).unwrap_or_else(PoisonError::into_inner).0,
                None => self.has_work.wait(state).unwrap_or_else(PoisonError::into_inner),
            };
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LONG: Duration = Duration::from_secs(3600);

    /// Runs the queue on one thread, which `stop` must bring to rest, and lists the jobs that ran.
    fn order(jobs: &Jobs<u8, char>, stop: impl FnOnce(&Mutex<String>)) -> String {
        let ran = Mutex::new(String::new());
        std::thread::scope(|threads| {
            threads.spawn(|| {
                jobs.work(|job| {
                    assert_ne!(job, '!', "injected");
                    lock(&ran).push(job);
                })
            });
            stop(&ran);
            jobs.close();
        });
        ran.into_inner().unwrap()
    }

    fn queue(jobs: &[(u8, Duration, char)]) -> Jobs<u8, char> {
        let queue = Jobs::default();
        jobs.iter().for_each(|&(priority, delay, job)| queue.add(priority, Instant::now() + delay, job));
        queue
    }

    #[test]
    fn jobs_run_by_priority_and_then_in_order() {
        let jobs =
            queue(&[(2, 'd'), (1, 'b'), (3, 'a'), (1, 'c'), (0, 'x')].map(|(at, job)| (at, Duration::ZERO, job)));
        jobs.revise(|priority, &job| (job != 'x').then_some(priority % 3));
        assert_eq!(order(&jobs, |_| jobs.finish(LONG)), "abcd");
    }

    #[test]
    fn a_job_waits_for_its_time_unless_a_thread_waits_for_it() {
        let late = [(0, LONG, 'a'), (1, Duration::from_millis(5), 'b')];
        let until_one_ran = |ran: &Mutex<String>| {
            while lock(ran).is_empty() {
                std::thread::yield_now();
            }
        };
        assert_eq!(order(&queue(&late), until_one_ran), "b");
        let jobs = queue(&late[..1]);
        assert_eq!(order(&jobs, |_| jobs.finish(LONG)), "a");
    }

    #[test]
    fn a_panic_in_one_job_ends_neither_the_others_nor_a_wait() {
        let jobs = queue(&[(0, Duration::ZERO, '!'), (1, Duration::ZERO, 'a')]);
        assert_eq!((order(&jobs, |_| jobs.finish(LONG)), jobs.unfinished()), ("a".into(), 0));
    }
}
