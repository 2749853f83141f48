//! The keys of the pipelines that a game has drawn with: those of its earlier runs, and those that it ships.
//!
//! A list only says what to compile early, so one that cannot be read is ignored.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::file::{self, Tag};
use super::record::{Field, Record};
use crate::log;
use crate::shader::Fingerprint;

const TAG: &Tag = b"fnavkKL1";
const MAX_BYTES: u64 = 32 << 20;
/// Past this many, the keys that have gone unused for longest are dropped.
const MAX_KEYS: usize = 32_768;

#[derive(Default)]
pub struct KeyList {
    /// The game's own list, then the shipped one.
    loaded: Vec<Record>,
    own_count: usize,
    /// Indices in `loaded`.
    by_shader: FxHashMap<Fingerprint, Vec<usize>>,
    /// The keys of this run, each with its place in the order of first use.
    used: FxHashMap<Record, usize>,
}

fn parse(mut bytes: &[u8]) -> Option<Vec<Record>> {
    let mut records = Vec::new();
    while !bytes.is_empty() {
        records.push(Record::take(&mut bytes)?);
    }
    Some(records)
}

fn read(path: &Path) -> Vec<Record> {
    let why = match file::read(path, TAG, MAX_BYTES).map(|bytes| parse(&bytes)) {
        Ok(Some(records)) => return records,
        Ok(None) => "it is damaged".to_owned(),
        Err(why) if matches!(why.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Vec::new(),
        Err(why) => why.to_string(),
    };
    log::warn!("the pipeline key list {} is ignored: {why}", path.display());
    Vec::new()
}

/// Writes what [`KeyList::contents`] gave.
pub fn write(path: &Path, contents: &[u8]) {
    if let Err(why) = file::write(path, TAG, contents) {
        log::info!("the pipeline key list was not saved to {}: {why}", path.display());
    }
}

impl KeyList {
    pub fn load(own: Option<&Path>, shipped: Option<PathBuf>) -> Self {
        own.inspect(|path| file::remove_draft(path));
        let mut list = Self { loaded: own.map(read).unwrap_or_default(), ..Self::default() };
        list.own_count = list.loaded.len();
        list.loaded.extend(shipped.as_deref().map(read).unwrap_or_default());
        for (index, record) in list.loaded.iter().enumerate() {
            for shader in record.shaders {
                list.by_shader.entry(shader).or_default().push(index);
            }
        }
        list
    }

    /// The loaded keys that have this shader, each with its place in the order of first use.
    pub fn with_shader(&self, shader: Fingerprint) -> impl Iterator<Item = (usize, &Record)> {
        self.by_shader.get(&shader).into_iter().flatten().map(|&index| (index, &self.loaded[index]))
    }

    /// Notes a draw's key, and returns whether the game's own list lacked it.
    pub fn note(&mut self, record: Record) -> bool {
        let place = self.used.len();
        if place == MAX_KEYS || self.used.contains_key(&record) {
            return false;
        }
        let is_known = self.with_shader(record.shaders[1]).any(|(at, known)| at < self.own_count && *known == record);
        self.used.insert(record, place);
        !is_known
    }

    /// What the game's own list should now hold: the keys of this run, then the older ones.
    pub fn contents(&self) -> Vec<u8> {
        let mut used = Vec::from_iter(&self.used);
        used.sort_by_key(|&(_, place)| place);
        let records = used.into_iter().map(|(record, _)| record).chain(&self.loaded[..self.own_count]);
        let (mut bytes, mut seen) = (Vec::new(), FxHashSet::default());
        records.filter(|&record| seen.insert(record)).take(MAX_KEYS).for_each(|record| record.put(&mut bytes));
        bytes
    }
}
