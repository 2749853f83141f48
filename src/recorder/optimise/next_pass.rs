//! Pairs each pass with the next pass of the same targets, where nothing uses those in between.

use crate::recorder::command::Aspects;
use crate::recorder::ids::ScratchMap;
use crate::recorder::recording::{Pass, Recording};

/// Going backwards, drops the commands of each pass for which `is_needless` holds, and gives its opening clear to the next
/// pass. What a dropped pass would have read does not count as used. `next_uses` is scratch.
pub fn fold_into_next(
    recording: &mut Recording,
    next_uses: &mut ScratchMap<usize>,
    is_needless: impl Fn(&Pass, &Pass) -> bool,
) {
    let Recording { nodes, reads, .. } = recording;
    next_uses.clear();
    for index in (0..nodes.len()).rev() {
        let (earlier, later) = nodes.split_at_mut(index + 1);
        if let Some(pass) = earlier[index].as_pass_mut()
            && let Some(next) = pass.targets.attachments().filter_map(|it| next_uses.get(it.image)).min()
            && let Some(next) = later[next - index - 1].as_pass_mut()
            && next.targets == pass.targets
            && is_needless(pass, next)
        {
            next.clear = pass.clear.take(Aspects::all()).take(next.load).then(next.clear);
            pass.drop_commands();
        } else {
            earlier[index].for_each_image(reads, |image| _ = next_uses.insert(image, index));
        }
    }
}
