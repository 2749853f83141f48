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
        *query = Query { run: query.run.wrapping_add(1), count: 0, whole_after: 0 };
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

    /// Never leaves a debt. It starts the query's recording on its way, so that polling alone completes it.
    pub fn is_query_complete(&mut self, handle: Handle) -> Result<bool> {
        let whole_after = self.whole_after(handle)?;
        if whole_after > self.gpu.collected() {
            self.collect();
        }
        if whole_after == self.recorder.stamp() && whole_after - self.gpu.collected() <= 2 * MOST_UNFINISHED {
            self.submit_without_debt(None);
        }
        Ok(whole_after <= self.gpu.collected() || self.gpu.context.progress.is_lost())
    }

    /// `None` until the debt is paid.
    pub fn query_count(&mut self, handle: Handle) -> Result<Option<u64>> {
        if self.is_query_complete(handle)? {
            return Ok(Some(self.queries.get(handle, "query")?.count));
        }
        let whole_after = self.whole_after(handle)?;
        if whole_after == self.recorder.stamp() {
            self.submit(None);
        }
        self.owe(whole_after);
        Ok(None)
    }
}
