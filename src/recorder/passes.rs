//! Passes, and the clears that become their load operations.
//!
//! A pass begins at its first draw, so earlier clears fold into its load. A clear that nothing has needed yet waits on:
//! the backbuffer's while other targets are bound, and a depth buffer's until a draw tests against it.

use super::{Clear, Command, Pass, Recorder, Targets, append};

impl Recorder {
    pub fn set_targets(&mut self, targets: Targets) {
        if targets != self.targets {
            self.end_pass();
            self.targets = targets;
            self.load = self.parked.take_if(|parked| parked.targets == targets).map_or(Clear::default(), |it| it.load);
        }
    }

    /// Lets the waiting clears wait on, for these targets' next pass. No shader can sample them, and no other set of
    /// targets has any of them. The caller sets other targets next.
    pub fn park_clears(&mut self) {
        if !self.load.is_empty() {
            self.unpark();
            self.parked = Some(Pass { targets: self.targets, load: std::mem::take(&mut self.load) });
        }
    }

    /// Makes the parked clears, outside a pass.
    pub(super) fn unpark(&mut self) {
        if let Some(pass) = self.parked.take() {
            self.open_pass(pass);
            self.close_pass();
        }
    }

    pub fn clear(&mut self, mut clear: Clear) {
        if self.in_pass {
            if let Some(pass) = self.recording.passes.last_mut().filter(|_| !self.pass_tests_depth) {
                pass.load = pass.load.then(clear.take_depth_and_stencil());
            }
            // Some drivers count a clear's samples.
            self.end_span();
            let clear = append(&mut self.recording.clears, clear);
            self.set(Command::Clear(clear));
        } else {
            self.use_targets();
            self.load = self.load.then(clear);
        }
    }

    fn use_targets(&mut self) {
        for attachment in self.targets.attachments() {
            self.use_image(attachment.image);
        }
    }

    #[inline(never)]
    pub(super) fn begin_pass(&mut self) {
        self.use_targets();
        let load = std::mem::take(&mut self.load);
        self.open_pass(Pass { targets: self.targets, load });
        self.in_pass = true;
    }

    fn open_pass(&mut self, mut pass: Pass) {
        match pass.targets.depth.and_then(|depth| self.unneeded.remove(&depth)) {
            Some(earlier) if earlier.targets.size == pass.targets.size => pass.load = earlier.load.then(pass.load),
            Some(earlier) => {
                self.push_pass(earlier);
                self.set(Command::EndPass);
            }
            None => {}
        }
        self.push_pass(pass);
        self.pass_tests_depth = self.tests_depth;
    }

    fn close_pass(&mut self) {
        if let Some(Pass { targets, load }) = self.recording.passes.last_mut().filter(|_| !self.pass_tests_depth)
            && let Some(depth) = targets.depth
        {
            let targets = Targets { colors: Default::default(), ..*targets };
            let load = load.take_depth_and_stencil();
            self.unneeded.extend((!load.is_empty()).then_some((depth, Pass { targets, load })));
        }
        self.set(Command::EndPass);
    }

    fn push_pass(&mut self, pass: Pass) {
        let pass = append(&mut self.recording.passes, pass);
        self.set(Command::BeginPass(pass));
        self.passes += 1;
    }

    pub(super) fn end_pass(&mut self) {
        // A target that is only cleared still needs its pass.
        if !self.load.is_empty() {
            self.begin_pass();
        }
        if std::mem::take(&mut self.in_pass) {
            self.end_span();
            self.close_pass();
        }
    }
}
