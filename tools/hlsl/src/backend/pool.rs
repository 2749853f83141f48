//! Packs constants into registers, and stores each as few times as the profile's swizzles allow.

use super::instruction::{IDENTITY, Lanes, complete};
use crate::profile::Profile;

/// Only so many of the latest registers are searched. No profile has more.
const SEARCHED: usize = 256;

pub struct Pool<T> {
    pub registers: Vec<Lanes<T>>,
}

impl<T: Copy + PartialEq> Pool<T> {
    pub fn new() -> Self {
        Self { registers: Vec::new() }
    }

    /// Finds room in one register for all the vectors, and returns it with the swizzle of each.
    pub fn place(&mut self, vectors: &[Lanes<T>], profile: &Profile) -> Option<(usize, Vec<Lanes<u8>>)> {
        let attempt = |index: usize| {
            let before = self.registers.get(index).copied().unwrap_or([None; 4]);
            let mut after = before;
            let swizzles = vectors.iter().map(|vector| fit(&mut after, vector, profile)).collect::<Option<Vec<_>>>()?;
            let added = after.iter().flatten().count() - before.iter().flatten().count();
            Some((added, index, after, swizzles))
        };
        let candidates = self.registers.len().saturating_sub(SEARCHED)..=self.registers.len();
        let (_, index, contents, swizzles) = candidates.filter_map(attempt).min_by_key(|found| found.0)?;
        self.registers.resize(self.registers.len().max(index + 1), [None; 4]);
        self.registers[index] = contents;
        Some((index, swizzles))
    }
}

fn fit<T: Copy + PartialEq>(register: &mut Lanes<T>, vector: &Lanes<T>, profile: &Profile) -> Option<Lanes<u8>> {
    let is_one_number = vector.iter().flatten().all(|item| Some(item) == vector.iter().flatten().next());
    // First anywhere, and then each in its own lane, which every profile can read.
    [true, false].into_iter().find_map(|anywhere| {
        let (mut trial, mut swizzle) = (*register, [None; 4]);
        for (lane, item) in vector.iter().enumerate().filter(|(_, item)| item.is_some()) {
            // A lone number goes last, to leave the first lanes for vectors.
            let order = if is_one_number { [3, 2, 1, 0] } else { IDENTITY.map(|step| (lane + usize::from(step)) % 4) };
            let places = if anywhere { &order[..] } else { &[lane][..] };
            let find = |wanted: &Option<T>| places.iter().copied().find(|&place| trial[place] == *wanted);
            let place = find(item).or_else(|| find(&None))?;
            (trial[place], swizzle[lane]) = (*item, Some(place as u8));
        }
        complete(swizzle, profile)?;
        *register = trial;
        Some(swizzle)
    })
}
