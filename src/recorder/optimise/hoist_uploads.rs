//! Moves an upload to the start of the recording if nothing before it has used its destination.
//!
//! The uploads there share their barriers, and the passes on either side of one can be joined.

use crate::recorder::command::Command;
use crate::recorder::ids::ScratchMap;
use crate::recorder::recording::{Node, Recording};
use crate::recorder::transfer::{Location, Transfer};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BufferUse {
    /// A write with the host's promise not to overwrite can still pass these draws.
    #[default]
    Drawn,
    /// A transfer that has stayed in its place uses it, and no write may pass that.
    Copied,
}

/// The last three arguments are scratch.
pub fn run(
    recording: &mut Recording,
    images: &mut ScratchMap<()>,
    buffers: &mut ScratchMap<BufferUse>,
    rest: &mut Vec<Node>,
) {
    let Recording { nodes, commands, reads, .. } = recording;
    // Uploads that come first are where they belong.
    if !nodes.iter().skip_while(|node| node.is_upload()).any(Node::is_upload) {
        return;
    }
    let writes_buffers = nodes.iter().any(|node| matches!(node, Node::Transfer(Transfer::WriteBuffer { .. })));
    images.clear();
    buffers.clear();
    let stays = |node: &mut Node| {
        if let Node::Transfer(transfer) = node
            && can_hoist(transfer, images, buffers)
        {
            return false;
        }
        node.for_each_image(reads, |image| _ = images.insert(image, ()));
        if writes_buffers {
            note_buffers(node, commands, buffers);
        }
        true
    };
    rest.extend(nodes.extract_if(.., stays));
    nodes.append(rest);
}

fn can_hoist(transfer: &Transfer, images: &ScratchMap<()>, buffers: &ScratchMap<BufferUse>) -> bool {
    match *transfer {
        Transfer::ZeroImage { image, .. } | Transfer::WriteImage { to: image, .. } => images.get(image).is_none(),
        Transfer::ZeroBuffer(buffer) => buffers.get(buffer).is_none(),
        Transfer::WriteBuffer { to, no_overwrite, .. } => match buffers.get(to) {
            None => true,
            Some(BufferUse::Drawn) => no_overwrite,
            Some(BufferUse::Copied) => false,
        },
        Transfer::ReadBuffer { .. }
        | Transfer::ReadImage { .. }
        | Transfer::CopyImage { .. }
        | Transfer::Blit { .. }
        | Transfer::Present { .. }
        | Transfer::Resolve { .. }
        | Transfer::BuildMips { .. }
        | Transfer::ExternalRead(_) => false,
    }
}

fn note_buffers(node: &Node, commands: &[Command], buffers: &mut ScratchMap<BufferUse>) {
    if let Node::Transfer(
        Transfer::ZeroBuffer(buffer)
        | Transfer::WriteBuffer { to: buffer, .. }
        | Transfer::ReadBuffer { from: Location { buffer, .. }, .. },
    ) = *node
    {
        buffers.insert(buffer, BufferUse::Copied);
    }
    // A binding in a pass's opening state was made in an earlier pass, and has been noted there.
    for command in node.as_pass().map_or(&[][..], |pass| &commands[pass.commands.clone()]) {
        if let Command::Vertices { location: Location { buffer, .. }, .. } | Command::Indices { buffer, .. } = *command
            && buffers.get(buffer).is_none()
        {
            buffers.insert(buffer, BufferUse::Drawn);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::recorder::testing::*;

    #[test]
    fn only_an_upload_to_an_image_that_has_been_used_stays_in_its_place() {
        let mut frames = Frames::new(Optimisations::HOIST_UPLOADS);
        frames.sample(TEXTURE).upload(OTHER, 0, true).upload(TEXTURE, 0, true).upload(TARGET, 0, true);
        assert_eq!(frames.finish(), ["write 2", "pass 0: 1 draws, reads [1]", "write 1", "write 0"]);
    }

    #[test]
    fn a_write_that_overwrites_nothing_passes_draws_but_not_another_write() {
        let mut frames = Frames::new(Optimisations::HOIST_UPLOADS);
        frames.draw_from_buffer().write_buffer(true).write_buffer(false).write_buffer(true);
        assert_eq!(frames.finish(), ["append", "pass 0: 1 draws", "overwrite", "append"]);
    }
}
