//! A call's arguments as a tree of names and values, for listings.

use super::slots::Kind;

#[derive(Clone, Debug, PartialEq)]
pub enum Description {
    Null,
    Integer(i64),
    Float(f32),
    /// A slot, in a call that was read.
    Resource(Kind, u64),
    /// Data, of which only the length is given.
    Bytes(usize),
    List(Vec<Description>),
    Struct(Vec<(&'static str, Description)>),
}
