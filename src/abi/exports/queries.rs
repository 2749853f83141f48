//! Occlusion queries.

use fnavk_macros::forward;

use crate::abi::arguments::{handle, pointer};
use crate::abi::boundary::guard;
use crate::abi::devices::{call, with_device};
use crate::abi::tracing;
use crate::abi::tracing::traced;
use crate::ffi::*;

#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_CreateQuery(device: *mut FNA3D_Device) -> *mut FNA3D_Query {
    let export = traced!(device, CreateQuery {});
    call(export, device, |device| Ok(pointer(device.create_query())))
}

#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_AddDisposeQuery(device: *mut FNA3D_Device, query: *mut FNA3D_Query) {
    let export = traced!(device, AddDisposeQuery { query });
    call(export, device, |device| device.dispose_query(handle(query)))
}

/// One query can be open at a time. It may span clears, target switches and frames.
#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_QueryBegin(device: *mut FNA3D_Device, query: *mut FNA3D_Query) {
    let export = traced!(device, QueryBegin { query });
    call(export, device, |device| device.begin_query(handle(query)))
}

#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_QueryEnd(device: *mut FNA3D_Device, query: *mut FNA3D_Query) {
    let export = traced!(device, QueryEnd { query });
    call(export, device, |device| device.end_query(handle(query)))
}

/// Never waits, and becomes true without a present.
#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_QueryComplete(device: *mut FNA3D_Device, query: *mut FNA3D_Query) -> u8 {
    guard("FNA3D_QueryComplete", || {
        let is_complete = with_device(device, |device| device.is_query_complete(handle(query)))?;
        // A game that polls in a loop is waiting too, and the query may be queued behind a present.
        if !is_complete {
            crate::window::messages::answer();
        }
        Ok(is_complete.into())
    })
}

/// Returns the samples that passed, waiting for them if the query is not complete.
#[forward]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn FNA3D_QueryPixelCount(device: *mut FNA3D_Device, query: *mut FNA3D_Query) -> i32 {
    let export = traced!(device, QueryPixelCount { query });
    guard(export, || {
        loop {
            if let Some(count) = with_device(device, |device| device.query_count(handle(query)))? {
                return Ok(count.try_into().unwrap_or(i32::MAX));
            }
        }
    })
}
