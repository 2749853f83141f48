//! A Vulkan call that failed.

use std::time::Duration;

use ash::prelude::VkResult;
use ash::vk;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error {
    pub call: &'static str,
    pub result: vk::Result,
}

pub type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    pub fn is_out_of_memory(&self) -> bool {
        matches!(self.result, vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)
    }

    pub fn is_device_lost(&self) -> bool {
        self.result == vk::Result::ERROR_DEVICE_LOST
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} gave VK_{:?}", self.call, self.result)
    }
}

/// Makes a Vulkan call, again if memory is short: work in flight is about to give some back.
pub fn attempt<T>(call: &'static str, mut work: impl FnMut() -> VkResult<T>) -> Result<T> {
    let mut tries_left = 2;
    loop {
        match work().map_err(|result| Error { call, result }) {
            Err(error) if error.is_out_of_memory() && tries_left > 0 => tries_left -= 1,
            outcome => return outcome,
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}
