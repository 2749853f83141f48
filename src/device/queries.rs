//! Occlusion queries. A run's count is the sum of its spans, which come back with their recordings.

use super::{Device, Handle, MOST_UNFINISHED};
use crate::fault::{Result, refuse};
use crate::recorder::{QueryRun, Stamp};

#[derive(Default)]
pub struct Query {
    /// Spans of earlier runs may still be on their way.
    run: u32,
    count: u64,
    whole_after: Stamp,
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
        let (is_open, query) = (self.is_open(handle), self.queries.get(handle, "query")?);
        if !is_open {
            refuse!("query has not begun");
        }
        query.whole_after = self.recorder.end_query();
        Ok(())
    }

    fn whole_after(&mut self, handle: Handle) -> Result<Stamp> {
        if self.is_open(handle) {
            refuse!("query has not ended");
        }
        Ok(self.queries.get(handle, "query")?.whole_after)
    }

    fn is_counted(&mut self, whole_after: Stamp) -> bool {
        if whole_after > self.gpu.collected() {
            self.collect();
        }
        whole_after <= self.gpu.collected() || self.gpu.context.progress.is_lost()
    }

    /// Never leaves a debt. It starts the query's recording on its way, so that polling alone completes it.
    ///
    /// A game that polls again with nothing drawn in between is waiting. What it has drawn since the query then goes
    /// too, so that the GPU has work while the answer comes back. One poll a frame splits no pass.
    pub fn is_query_complete(&mut self, handle: Handle) -> Result<bool> {
        let whole_after = self.whole_after(handle)?;
        if self.is_counted(whole_after) {
            return Ok(true);
        }
        let now @ (stamp, length) = (self.recorder.stamp(), self.recorder.length());
        let is_waiting = std::mem::replace(&mut self.queries.get(handle, "query")?.polled_at, now) == now;
        if (whole_after == stamp || is_waiting && length > 0) && stamp - self.gpu.collected() <= 2 * MOST_UNFINISHED {
            self.submit_without_debt(None);
        }
        Ok(false)
    }

    /// `None` until the debt is paid.
    pub fn query_count(&mut self, handle: Handle) -> Result<Option<u64>> {
        let whole_after = self.whole_after(handle)?;
        if self.is_counted(whole_after) {
            return Ok(Some(self.queries.get(handle, "query")?.count));
        }
        if self.recorder.length() > 0 {
            self.submit(None);
        }
        self.owe(whole_after);
        Ok(None)
    }
}
