//! The functions that every `libFNA3D` has, as one table for ours and for any other.

#![allow(non_snake_case, reason = "the fields have the exports' names")]

use std::ffi::{c_char, c_void};

use FNA3D::abi::*;

macro_rules! api {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        #[derive(Clone, Copy)]
        pub struct Api {
            $(pub $name: unsafe extern "C-unwind" fn($($argument),*) $(-> $result)?,)*
        }

        impl Api {
            pub fn built_in() -> Self {
                Self { $($name),* }
            }

            /// # Safety
            /// The library is a `libFNA3D`, and stays loaded while the table is used.
            pub unsafe fn of(library: &libloading::Library) -> Result<Self, libloading::Error> {
                // SAFETY: every `libFNA3D` gives these names these types.
                unsafe { Ok(Self { $($name: *library.get(stringify!($name).as_bytes())?),* }) }
            }
        }
    };
}

type Device = *mut FNA3D_Device;
type Texture = *mut FNA3D_Texture;
type Renderbuffer = *mut FNA3D_Renderbuffer;
type Buffer = *mut FNA3D_Buffer;
type Effect = *mut FNA3D_Effect;
type Query = *mut FNA3D_Query;
type Data = *mut c_void;

api! {
    FNA3D_HookLogFunctions(FNA3D_LogFunc, FNA3D_LogFunc, FNA3D_LogFunc);
    FNA3D_PrepareWindowAttributes() -> u32;
    FNA3D_CreateDevice(*mut FNA3D_PresentationParameters, u8) -> Device;
    FNA3D_DestroyDevice(Device);
    FNA3D_SwapBuffers(Device, *mut FNA3D_Rect, *mut FNA3D_Rect, *mut c_void);
    FNA3D_Clear(Device, i32, *mut FNA3D_Vec4, f32, i32);
    FNA3D_DrawIndexedPrimitives(Device, i32, i32, i32, i32, i32, i32, Buffer, i32);
    FNA3D_DrawInstancedPrimitives(Device, i32, i32, i32, i32, i32, i32, i32, Buffer, i32);
    FNA3D_DrawPrimitives(Device, i32, i32, i32);
    FNA3D_SetViewport(Device, *mut FNA3D_Viewport);
    FNA3D_SetScissorRect(Device, *mut FNA3D_Rect);
    FNA3D_SetBlendFactor(Device, *mut FNA3D_Color);
    FNA3D_SetMultiSampleMask(Device, i32);
    FNA3D_SetReferenceStencil(Device, i32);
    FNA3D_SetBlendState(Device, *mut FNA3D_BlendState);
    FNA3D_SetDepthStencilState(Device, *mut FNA3D_DepthStencilState);
    FNA3D_ApplyRasterizerState(Device, *mut FNA3D_RasterizerState);
    FNA3D_VerifySampler(Device, i32, Texture, *mut FNA3D_SamplerState);
    FNA3D_VerifyVertexSampler(Device, i32, Texture, *mut FNA3D_SamplerState);
    FNA3D_ApplyVertexBufferBindings(Device, *mut FNA3D_VertexBufferBinding, i32, u8, i32);
    FNA3D_SetRenderTargets(Device, *mut FNA3D_RenderTargetBinding, i32, Renderbuffer, i32, u8);
    FNA3D_ResolveTarget(Device, *mut FNA3D_RenderTargetBinding);
    FNA3D_ResetBackbuffer(Device, *mut FNA3D_PresentationParameters);
    FNA3D_ReadBackbuffer(Device, i32, i32, i32, i32, Data, i32);
    FNA3D_GetBackbufferSize(Device, *mut i32, *mut i32);
    FNA3D_GetBackbufferSurfaceFormat(Device) -> i32;
    FNA3D_GetBackbufferDepthFormat(Device) -> i32;
    FNA3D_GetBackbufferMultiSampleCount(Device) -> i32;
    FNA3D_GetBlendFactor(Device, *mut FNA3D_Color);
    FNA3D_GetMultiSampleMask(Device) -> i32;
    FNA3D_GetReferenceStencil(Device) -> i32;
    FNA3D_GetMaxTextureSlots(Device, *mut i32, *mut i32);
    FNA3D_GetMaxMultiSampleCount(Device, i32, i32) -> i32;
    FNA3D_SupportsS3TC(Device) -> u8;
    FNA3D_SupportsHardwareInstancing(Device) -> u8;
    FNA3D_CreateTexture2D(Device, i32, i32, i32, i32, u8) -> Texture;
    FNA3D_CreateTexture3D(Device, i32, i32, i32, i32, i32) -> Texture;
    FNA3D_CreateTextureCube(Device, i32, i32, i32, u8) -> Texture;
    FNA3D_AddDisposeTexture(Device, Texture);
    FNA3D_SetTextureData2D(Device, Texture, i32, i32, i32, i32, i32, Data, i32);
    FNA3D_SetTextureData3D(Device, Texture, i32, i32, i32, i32, i32, i32, i32, Data, i32);
    FNA3D_SetTextureDataCube(Device, Texture, i32, i32, i32, i32, i32, i32, Data, i32);
    FNA3D_SetTextureDataYUV(Device, Texture, Texture, Texture, i32, i32, i32, i32, Data, i32);
    FNA3D_GetTextureData2D(Device, Texture, i32, i32, i32, i32, i32, Data, i32);
    FNA3D_GetTextureData3D(Device, Texture, i32, i32, i32, i32, i32, i32, i32, Data, i32);
    FNA3D_GetTextureDataCube(Device, Texture, i32, i32, i32, i32, i32, i32, Data, i32);
    FNA3D_GenColorRenderbuffer(Device, i32, i32, i32, i32, Texture) -> Renderbuffer;
    FNA3D_GenDepthStencilRenderbuffer(Device, i32, i32, i32, i32) -> Renderbuffer;
    FNA3D_AddDisposeRenderbuffer(Device, Renderbuffer);
    FNA3D_GenVertexBuffer(Device, u8, i32, i32) -> Buffer;
    FNA3D_AddDisposeVertexBuffer(Device, Buffer);
    FNA3D_SetVertexBufferData(Device, Buffer, i32, Data, i32, i32, i32, i32);
    FNA3D_GetVertexBufferData(Device, Buffer, i32, Data, i32, i32, i32);
    FNA3D_GenIndexBuffer(Device, u8, i32, i32) -> Buffer;
    FNA3D_AddDisposeIndexBuffer(Device, Buffer);
    FNA3D_SetIndexBufferData(Device, Buffer, i32, Data, i32, i32);
    FNA3D_GetIndexBufferData(Device, Buffer, i32, Data, i32);
    FNA3D_CreateEffect(Device, *mut u8, u32, *mut Effect, *mut *mut MOJOSHADER_effect);
    FNA3D_CloneEffect(Device, Effect, *mut Effect, *mut *mut MOJOSHADER_effect);
    FNA3D_AddDisposeEffect(Device, Effect);
    FNA3D_SetEffectTechnique(Device, Effect, *mut MOJOSHADER_effectTechnique);
    FNA3D_ApplyEffect(Device, Effect, u32, *mut MOJOSHADER_effectStateChanges);
    FNA3D_BeginPassRestore(Device, Effect, *mut MOJOSHADER_effectStateChanges);
    FNA3D_EndPassRestore(Device, Effect);
    FNA3D_CreateQuery(Device) -> Query;
    FNA3D_AddDisposeQuery(Device, Query);
    FNA3D_QueryBegin(Device, Query);
    FNA3D_QueryEnd(Device, Query);
    FNA3D_QueryComplete(Device, Query) -> u8;
    FNA3D_QueryPixelCount(Device, Query) -> i32;
    FNA3D_SetStringMarker(Device, *const c_char);
    FNA3D_Image_Load(
        FNA3D_Image_ReadFunc, FNA3D_Image_SkipFunc, FNA3D_Image_EOFFunc, Data, *mut i32, *mut i32, *mut i32, i32, i32, u8
    ) -> *mut u8;
    FNA3D_Image_Free(*mut u8);
    FNA3D_Image_SavePNG(FNA3D_Image_WriteFunc, Data, i32, i32, i32, i32, *mut u8);
    FNA3D_Image_SaveJPG(FNA3D_Image_WriteFunc, Data, i32, i32, i32, i32, *mut u8, i32);
}
