//! Occlusion queries. A run's count is the sum of its segments, which come back with their recordings.

use super::{Device, Handle};
use crate::fault::{Result, refuse};
use crate::recorder::{QueryRun, Stamp};

#[derive(Default)]
pub struct Query {
    /// Counts its begins, since segments of earlier runs may still be on their way.
    run: u32,
    count: u64,
    /// The last recording with a draw that it counts, or 0.
    complete_after: Stamp,
    /// The stamp and length of the recording when it was last polled.
    polled_at: (Stamp, usize),
}

impl Device {
    pub(super) fn collect(&mut self) {
        self.gpu.collect(|QueryRun { query, run }, count| {
            if let Some(query) = self.queries.find_mut(Handle(query)).filter(|query| query.run == run) {
                query.count = query.count.saturating_add(count);
            }
        });
    }

    /// Called before the open query ends, and before the recording does.
    pub(super) fn note_counted_draws(&mut self) {
        if let Some(query) = self.recorder.counting_query().and_then(|run| self.queries.find_mut(Handle(run.query))) {
            query.complete_after = self.gpu.stamp();
        }
    }

    fn is_open(&self, handle: Handle) -> bool {
        self.recorder.open_query().is_some_and(|open| open.query == handle.0)
    }

    pub fn create_query(&mut self) -> Handle {
        self.queries.insert(Query::default())
    }

    pub fn dispose_query(&mut self, handle: Handle) -> Result {
        self.queries.remove(handle, "query")?;
        if self.is_open(handle) {
            self.recorder.end_query();
        }
        Ok(())
    }

    pub fn begin_query(&mut self, handle: Handle) -> Result {
        let query = self.queries.get(handle, "query")?;
        if self.recorder.open_query().is_some() {
            refuse!("a query has begun and not ended, and only one can be open");
        }
        *query = Query { run: query.run.wrapping_add(1), ..Query::default() };
        self.recorder.begin_query(QueryRun { query: handle.0, run: query.run });
        Ok(())
    }

    pub fn end_query(&mut self, handle: Handle) -> Result {
        self.queries.get(handle, "query")?;
        if !self.is_open(handle) {
            refuse!("query has not begun");
        }
        self.note_counted_draws();
        self.recorder.end_query();
        Ok(())
    }

    fn complete_after(&mut self, handle: Handle) -> Result<Stamp> {
        if self.is_open(handle) {
            refuse!("query has not ended");
        }
        Ok(self.queries.get(handle, "query")?.complete_after)
    }

    fn is_counted(&mut self, complete_after: Stamp) -> bool {
        if complete_after > self.gpu.collected() {
            self.collect();
        }
        let is_counted = complete_after <= self.gpu.collected();
        if is_counted {
            self.gpu.storage().observe(complete_after);
        }
        is_counted || self.gpu.is_lost()
    }

    /// Never waits. It submits the query's recording, so that polling alone completes it.
    ///
    /// A game that polls again with nothing drawn in between is waiting. What it has drawn since the query then goes
    /// too, so that the GPU has work while the answer comes back. One poll a frame splits no pass.
    pub fn is_query_complete(&mut self, handle: Handle) -> Result<bool> {
        let complete_after = self.complete_after(handle)?;
        if self.is_counted(complete_after) {
            return Ok(true);
        }
        let now @ (stamp, length) = (self.gpu.stamp(), self.recorder.length());
        let is_waiting = std::mem::replace(&mut self.queries.get(handle, "query")?.polled_at, now) == now;
        if (complete_after == stamp || is_waiting && length > 0) && self.gpu.has_room() {
            self.submit_without_waiting(None);
        }
        Ok(false)
    }

    /// Gives `None`, and defers a wait, if the count is not there yet.
    pub fn query_count(&mut self, handle: Handle) -> Result<Option<u64>> {
        let complete_after = self.complete_after(handle)?;
        if self.is_counted(complete_after) {
            return Ok(Some(self.queries.get(handle, "query")?.count));
        }
        if self.recorder.length() > 0 {
            self.submit(None);
        }
        self.defer_wait(complete_after);
        Ok(None)
    }
}
