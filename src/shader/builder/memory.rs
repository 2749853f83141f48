//! Declares, loads and stores variables: private ones, the stage's inputs and outputs, and blocks of constants.
//!
//! A store records the range of its value and a load gives it back, until a loop or a call makes it unknown.

use super::{Builder, Id, Int, Kind, Range, Scalar, Value};
use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Decoration, Op, StorageClass};
use std::marker::PhantomData;

/// A variable that all functions of one invocation share.
#[derive(Clone, Copy)]
pub struct Variable<T, const N: usize>(Id, PhantomData<T>);

/// The ranges of what float variables hold at one point of the code. Those that are missing can hold anything.
#[derive(Clone, Default)]
pub(super) struct Ranges(FxHashMap<Id, [Range; 4]>);

impl Ranges {
    /// Widens the ranges for the point where this path meets another.
    pub fn join(&mut self, other: &Self) {
        self.0.retain(|variable, ranges| {
            let Some(other) = other.0.get(variable) else { return false };
            *ranges = std::array::from_fn(|at| ranges[at].union(other[at]));
            true
        });
    }

    pub fn forget(&mut self) {
        self.0.clear();
    }
}

/// A buffer that is read as one array of integer vectors. Floats are cast from them, as the reverse could flush small
/// integers to zero.
#[derive(Clone, Copy)]
pub struct ConstantBlock {
    variable: Id,
    class: StorageClass,
}

/// How an input or output is linked.
#[derive(Clone, Copy)]
pub enum Slot {
    Location(usize),
    Centroid(usize),
    BuiltIn(BuiltIn),
}

impl Builder {
    pub fn variable<T: Scalar, const N: usize>(&mut self, initial: [T; N]) -> Variable<T, N> {
        let (ty, initial) = (self.type_of::<T, N>(), self.constant(initial));
        Variable(self.global(ty, StorageClass::Private, &[initial.id]), PhantomData)
    }

    pub fn load<T: Scalar, const N: usize>(&mut self, variable: Variable<T, N>) -> Value<T, N> {
        let range = self.ranges.0.get(&variable.0).copied().unwrap_or([Range::ANY; 4]);
        self.value(Op::Load, &[variable.0]).with_ranges(|at| range[at])
    }

    pub fn store<T: Scalar, const N: usize>(&mut self, variable: Variable<T, N>, value: Value<T, N>) {
        self.code.push(Op::Store, &[variable.0, value.id], &[]);
        if T::KIND == Kind::Float {
            self.ranges.0.insert(variable.0, std::array::from_fn(|at| value.ranges[at % N]));
        }
    }

    /// Declares an input and reads it.
    pub fn input<T: Scalar, const N: usize>(&mut self, slot: Slot) -> Value<T, N> {
        let variable = self.linked::<T, N>(StorageClass::Input, slot);
        self.load(variable)
    }

    /// Declares an output and writes it.
    pub fn output<T: Scalar, const N: usize>(&mut self, slot: Slot, value: Value<T, N>) {
        let variable = self.linked(StorageClass::Output, slot);
        self.store(variable, value);
    }

    pub fn uniform_block(&mut self, set: u32, binding: u32, vectors: usize) -> ConstantBlock {
        let (vector, length) = (self.type_of::<i32, 4>(), self.constant([vectors as i32]));
        let array = self.intern(Op::TypeArray, None, &[vector, length.id]);
        let (block, class) = (self.block_type(array), StorageClass::Uniform);
        ConstantBlock { variable: self.bound_resource(block, class, set, binding), class }
    }

    pub fn storage_block(&mut self, set: u32, binding: u32) -> ConstantBlock {
        let vector = self.type_of::<i32, 4>();
        let array = self.intern(Op::TypeRuntimeArray, None, &[vector]);
        let (block, class) = (self.block_type(array), StorageClass::StorageBuffer);
        self.decorations.push(Op::MemberDecorate, &[block, 0, Decoration::NonWritable as u32], &[]);
        let variable = self.bound_resource(block, class, set, binding);
        self.decorate(variable, Decoration::Restrict, &[]);
        ConstantBlock { variable, class }
    }

    pub fn load_from(&mut self, block: ConstantBlock, index: Int) -> Value<i32, 4> {
        let (vector, member) = (self.type_of::<i32, 4>(), self.constant([0]));
        let pointer = self.intern(Op::TypePointer, None, &[block.class as u32, vector]);
        let element = self.instruction(Op::AccessChain, pointer, &[block.variable, member.id, index.id]);
        self.value(Op::Load, &[element])
    }

    fn block_type(&mut self, array: Id) -> Id {
        self.decorate(array, Decoration::ArrayStride, &[16]);
        let block = self.intern(Op::TypeStruct, None, &[array]);
        self.decorate(block, Decoration::Block, &[]);
        self.decorations.push(Op::MemberDecorate, &[block, 0, Decoration::Offset as u32, 0], &[]);
        block
    }

    pub(super) fn bound_resource(&mut self, ty: Id, class: StorageClass, set: u32, binding: u32) -> Id {
        let variable = self.global(ty, class, &[]);
        self.decorate(variable, Decoration::DescriptorSet, &[set]);
        self.decorate(variable, Decoration::Binding, &[binding]);
        variable
    }

    fn linked<T: Scalar, const N: usize>(&mut self, class: StorageClass, slot: Slot) -> Variable<T, N> {
        let ty = self.type_of::<T, N>();
        let variable = self.global(ty, class, &[]);
        self.interface.push(variable);
        match slot {
            Slot::Location(at) | Slot::Centroid(at) => self.decorate(variable, Decoration::Location, &[at as u32]),
            Slot::BuiltIn(built_in) => self.decorate(variable, Decoration::BuiltIn, &[built_in as u32]),
        }
        match slot {
            Slot::Centroid(_) => self.decorate(variable, Decoration::Centroid, &[]),
            // Games draw a mesh again with another shader and expect the very same depths.
            Slot::BuiltIn(BuiltIn::Position) => self.decorate(variable, Decoration::Invariant, &[]),
            Slot::Location(_) | Slot::BuiltIn(_) => {}
        }
        Variable(variable, PhantomData)
    }

    fn global(&mut self, ty: Id, class: StorageClass, initializer: &[Id]) -> Id {
        let pointer = self.intern(Op::TypePointer, None, &[class as u32, ty]);
        let variable = self.id();
        self.globals.push(Op::Variable, &[pointer, variable, class as u32], initializer);
        variable
    }
}
