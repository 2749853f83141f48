//! A call's arguments as JSON, with enums by name. A number that no enum has stays a number.

use FNA3D::trace::{Call, Description};
use FNA3D::xna::*;
use serde_json::{Map, Value, json};

use crate::text;

fn named<T: Enumerated + std::fmt::Debug>(raw: i32) -> Value {
    T::from_raw(raw).map_or(raw.into(), |value| format!("{value:?}").into())
}

fn listed(raw: i32, names: &[&str]) -> Value {
    usize::try_from(raw).ok().and_then(|index| names.get(index)).map_or(raw.into(), |&name| name.into())
}

fn flags(raw: i32, names: &[&str]) -> Value {
    let set = Vec::from_iter((0..).zip(names).filter(|(bit, _)| raw >> bit & 1 != 0).map(|(_, &name)| name));
    match raw >> names.len() {
        0 if set.is_empty() => "None".into(),
        0 => set.join("|").into(),
        _ => raw.into(),
    }
}

fn integer(call: &str, field: &str, raw: i32) -> Value {
    match field {
        "format" if call == "GenDepthStencilRenderbuffer" => named::<DepthFormat>(raw),
        "format" | "back_buffer_format" => named::<SurfaceFormat>(raw),
        "depth_format" | "depth_stencil_format" => named::<DepthFormat>(raw),
        "options" if call == "Clear" => flags(raw, &["Target", "DepthBuffer", "Stencil"]),
        "options" => named::<SetDataOptions>(raw),
        "primitive_type" => named::<PrimitiveType>(raw),
        "index_element_size" => named::<IndexSize>(raw),
        "face" => named::<CubeMapFace>(raw),
        "presentation_interval" => named::<PresentInterval>(raw),
        "fill_mode" => named::<FillMode>(raw),
        "cull_mode" => named::<CullMode>(raw),
        "filter" => named::<TextureFilter>(raw),
        "vertex_element_format" => named::<VertexFormat>(raw),
        "vertex_element_usage" => named::<Usage>(raw),
        "usage" => listed(raw, &["None", "WriteOnly"]),
        "kind" => listed(raw, &["2D", "Cube"]),
        "display_orientation" => listed(raw, &["Default", "LandscapeLeft", "LandscapeRight", "Portrait"]),
        "render_target_usage" => listed(raw, &["DiscardContents", "PreserveContents", "PlatformContents"]),
        "dynamic" | "preserve" | "bindings_updated" | "debug_mode" => (raw != 0).into(),
        "two_sided_stencil_mode" | "multi_sample_anti_alias" => (raw != 0).into(),
        _ if field.starts_with("color_write_enable") => flags(raw, &["Red", "Green", "Blue", "Alpha"]),
        _ if field.starts_with("is_") || field.ends_with("_enable") => (raw != 0).into(),
        _ if field.starts_with("address_") => named::<AddressMode>(raw),
        _ if field.ends_with("_blend") => named::<Blend>(raw),
        _ if field.ends_with("_blend_function") => named::<BlendFunction>(raw),
        _ if field.ends_with("_function") => named::<CompareFunction>(raw),
        _ if field.ends_with("_fail") || field.ends_with("stencil_pass") => named::<StencilOperation>(raw),
        _ => raw.into(),
    }
}

/// JSON has no infinity or NaN, so those are text. Other floats keep their shortest decimal form.
pub fn float(value: f32) -> Value {
    let text = value.to_string();
    text.parse::<f64>().ok().filter(|value| value.is_finite()).map_or(text.into(), Value::from)
}

fn value(call: &str, field: &str, description: Description) -> Value {
    match description {
        Description::Null => Value::Null,
        Description::Integer(raw) => i32::try_from(raw).map_or(raw.into(), |raw| integer(call, field, raw)),
        Description::Float(value) => float(value),
        Description::Resource(_, slot) => slot.into(),
        Description::Bytes(length) => json!({ "bytes": length }),
        Description::List(items) => items.into_iter().map(|item| value(call, field, item)).collect(),
        Description::Struct(fields) => object(call, fields).into(),
    }
}

fn object(call: &str, fields: Vec<(&str, Description)>) -> Map<String, Value> {
    fields.into_iter().map(|(field, description)| (field.to_owned(), value(call, field, description))).collect()
}

/// Gives the call's name and its arguments.
pub fn describe(call: &Call) -> (&'static str, Map<String, Value>) {
    let (name, fields) = call.describe();
    match call {
        Call::SetStringMarker { text_with_nul } => {
            (name, Map::from_iter([("text".to_owned(), text::marker(text_with_nul).into())]))
        }
        _ => (name, object(name, fields)),
    }
}
