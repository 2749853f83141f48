//! A device of any `libFNA3D`, driven by the calls of the trace format.

mod capture;
mod dispatch;
mod reflection;
mod transfer;

use std::ffi::c_void;
use std::io::Read;
use std::ptr;

use FNA3D::abi::*;
use FNA3D::trace::{self, Call, Kind, Reader, Resource, Slots, Visitor};
use FNA3D::xna::PresentInterval;
use anyhow::{Context, Result, ensure};

use crate::library::{Api, Choice, Library, messages};
use crate::window::Window;
pub(crate) use dispatch::export;
pub use reflection::Reflection;

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// Shows no window. Other libraries cannot do without one, and get a hidden one.
    pub headless: bool,
    pub vsync: bool,
    pub debug: bool,
}

/// What the next call of a trace was.
pub enum Event {
    Draw,
    Clear,
    /// The frame is finished. Its present is left to the caller, who may read the backbuffer first.
    Frame(Call<'static>),
    Other,
}

struct Entry {
    handle: *mut c_void,
    /// Of a texture.
    format: i32,
    /// Of an effect.
    reflection: Option<Reflection>,
}

#[derive(Clone, Default)]
struct Bound {
    targets: Vec<trace::Target>,
    depth_buffer: Option<trace::Renderbuffer>,
    depth_format: i32,
}

pub struct Player {
    api: Api,
    device: *mut FNA3D_Device,
    window: Option<Window>,
    options: Options,
    closed: bool,
    resources: [Slots<Entry>; Kind::ALL.len()],
    bound: Bound,
    /// Boxed, since FNA3D keeps its address from `BeginPassRestore` to `EndPassRestore`.
    state_changes: Box<MOJOSHADER_effectStateChanges>,
    bindings: Vec<FNA3D_VertexBufferBinding>,
    elements: Vec<[i32; 4]>,
    /// What the last call that reads data returned.
    read_back: Vec<u8>,
}

impl Player {
    pub fn new(choice: &Choice, parameters: FNA3D_PresentationParameters, options: Options) -> Result<Self> {
        let library = Library::load(choice)?;
        messages::hook(&library.api, options.debug);
        let size = [parameters.back_buffer_width, parameters.back_buffer_height];
        let window = match options.headless && library.is_fnavk {
            true => Ok(None),
            false => Window::open(&library, size, options.headless),
        };
        let (window, window_error) = window.map_or_else(|error| (None, Some(error)), |window| (window, None));
        let mut player = Self {
            api: library.api,
            device: ptr::null_mut(),
            window,
            options,
            closed: false,
            resources: <_>::default(),
            bound: Bound::default(),
            state_changes: Box::default(),
            bindings: Vec::new(),
            elements: Vec::new(),
            read_back: Vec::new(),
        };
        // SDL makes no Vulkan window where there is no driver. Our library explains that better, so it goes first.
        if window_error.is_none() || library.is_fnavk {
            // SAFETY: the window outlives the device.
            player.device =
                unsafe { (player.api.FNA3D_CreateDevice)(&mut player.adapt(parameters), options.debug.into()) };
        }
        messages::check()?;
        window_error.map_or(Ok(()), Err).context("cannot open a window")?;
        ensure!(!player.device.is_null(), "{choice} made no device");
        Ok(player)
    }

    /// Replaces the device, which has none of the trace's resources, with a new one in the same window.
    pub fn restart(&mut self, parameters: FNA3D_PresentationParameters) -> Result<()> {
        export!(self.FNA3D_DestroyDevice());
        // SAFETY: the window outlives the device.
        self.device = unsafe { (self.api.FNA3D_CreateDevice)(&mut self.adapt(parameters), self.options.debug.into()) };
        ensure!(!self.device.is_null(), "the library made no second device");
        Ok(())
    }

    pub fn api(&self) -> Api {
        self.api
    }

    pub fn device(&self) -> *mut FNA3D_Device {
        self.device
    }

    pub fn has_window(&self) -> bool {
        self.window.is_some()
    }

    /// Whether the user has closed the window.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// Plays the next call of a trace. `None` at its end or at a cut, and once the window is closed.
    #[inline]
    pub fn step(&mut self, reader: &mut Reader<impl Read>) -> Result<Option<Event>> {
        self.step_watched(reader, |_, _| Ok(()))
    }

    /// As [`Player::step`], but `watch` sees the call before it is made.
    #[inline]
    pub fn step_watched(
        &mut self,
        reader: &mut Reader<impl Read>,
        watch: impl FnMut(&mut Player, &Call) -> Result<()>,
    ) -> Result<Option<Event>> {
        if self.closed {
            return Ok(None);
        }
        let offset = reader.offset();
        match reader.next(&mut Watched { player: self, watch }) {
            Ok(event) => event.transpose().with_context(|| format!("the call at byte {offset} failed")),
            Err(cut @ trace::Error::Cut { .. }) => {
                messages::PROGRESS.suspend(|| eprintln!("warning: {cut}, and is played up to there"));
                Ok(None)
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Makes a call that creates a resource.
    pub fn create<R: Resource>(&mut self, call: Call) -> Result<R> {
        let slot = self.resources[R::KIND as usize].next();
        self.call(call).map(|()| R::new(slot))
    }

    pub fn reflection(&self, effect: trace::Effect) -> Result<&Reflection> {
        let reflection = self.entry(effect).and_then(|entry| entry.reflection.as_ref());
        reflection.with_context(|| format!("effect {} is not loaded", effect.0))
    }

    /// The count of a query, if it is complete.
    pub fn poll(&self, query: trace::Query) -> Option<i32> {
        let (api, query) = (&self.api, self.handle(query));
        // SAFETY: the device is live, and the query is its own.
        unsafe {
            ((api.FNA3D_QueryComplete)(self.device, query) != 0)
                .then(|| (api.FNA3D_QueryPixelCount)(self.device, query))
        }
    }

    /// Returns when the GPU has done all that it was given. No library can answer a read-back sooner.
    pub fn finish(&mut self) -> Result<()> {
        self.call(Call::ReadBackbuffer { area: [0, 0, 1, 1], data_length: 16 })
    }

    #[inline]
    fn entry<R: Resource>(&self, resource: R) -> Option<&Entry> {
        self.resources[R::KIND as usize].get(resource.id())
    }

    /// A free slot is how a trace says null.
    #[inline]
    fn handle<T>(&self, resource: impl Resource) -> *mut T {
        self.entry(resource).map_or(ptr::null_mut(), |entry| entry.handle.cast())
    }

    fn window_handle(&self) -> *mut c_void {
        self.window.as_ref().map_or(ptr::null_mut(), Window::handle)
    }

    fn adapt(&self, recorded: FNA3D_PresentationParameters) -> FNA3D_PresentationParameters {
        let interval = if self.options.vsync { PresentInterval::One } else { PresentInterval::Immediate };
        FNA3D_PresentationParameters {
            device_window_handle: self.window_handle(),
            is_full_screen: 0,
            presentation_interval: interval as i32,
            ..recorded
        }
    }
}

struct Watched<'a, F> {
    player: &'a mut Player,
    watch: F,
}

impl<F: FnMut(&mut Player, &Call) -> Result<()>> Visitor for Watched<'_, F> {
    type Output = Result<Event>;

    fn values_length(&self, effect: trace::Effect) -> Option<usize> {
        Some(self.player.entry(effect)?.reflection.as_ref()?.values_length())
    }

    #[inline]
    fn visit(&mut self, call: Call) -> Result<Event> {
        (self.watch)(self.player, &call)?;
        let event = match call {
            Call::SwapBuffers { source, destination } => {
                return Ok(Event::Frame(Call::SwapBuffers { source, destination }));
            }
            Call::Clear { .. } => Event::Clear,
            _ if call.is_draw() => Event::Draw,
            _ => Event::Other,
        };
        self.player.call(call).map(|()| event)
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        if self.device.is_null() {
            return;
        }
        // After an error, other libraries hold half-made resources that they cannot dispose.
        if messages::check().is_ok() {
            for kind in Kind::ALL {
                let slots: Vec<u64> = self.resources[kind as usize].occupied().collect();
                slots.into_iter().for_each(|slot| self.dispose(kind, slot));
            }
        }
        // SAFETY: the device is live, and its window is dropped after it.
        unsafe { (self.api.FNA3D_DestroyDevice)(self.device) };
    }
}
