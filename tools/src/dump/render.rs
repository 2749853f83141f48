//! Writes JSON values as text for people. All but a plain word is quoted and escaped, since a game may have chosen it.

use std::io::{self, Write};

use serde_json::{Map, Value};

use crate::text::quoted;

/// What is longer than this is broken into lines, where it can be.
const LINE: usize = 100;

fn word(text: &str) -> String {
    let is_plain = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_|./-".contains(c));
    if is_plain { text.into() } else { quoted(text) }
}

pub fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => word(text),
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(inline)).join(", ")),
        Value::Object(members) => format!("{{{}}}", fields(members)),
        Value::Null | Value::Bool(_) | Value::Number(_) => value.to_string(),
    }
}

pub fn fields(members: &Map<String, Value>) -> String {
    Vec::from_iter(members.iter().map(|(name, value)| format!("{}={}", word(name), inline(value)))).join(" ")
}

/// Gives each member of an object or an array a line.
pub fn outline(out: &mut impl Write, value: &Value, indent: usize) -> io::Result<()> {
    let members: Vec<(String, &Value)> = match value {
        Value::Object(members) => members.iter().map(|(name, value)| (word(name), value)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => Vec::new(),
    };
    for (name, value) in members {
        let line = inline(value);
        if line.len() > LINE && (value.is_object() || value.is_array()) {
            writeln!(out, "{:indent$}{name}:", "")?;
            outline(out, value, indent + 2)?;
        } else {
            writeln!(out, "{:indent$}{name}: {line}", "")?;
        }
    }
    Ok(())
}
