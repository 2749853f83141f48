//! Declares, loads and stores variables: private ones, the stage's inputs and outputs, and the uniform block.
//!
//! A store records the bound of its value and a load gives it back, until a loop or a call makes it unknown.

use super::{Builder, Id, Int, Kind, Scalar, UNBOUNDED, Value};
use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Decoration, Op, StorageClass};
use std::marker::PhantomData;

/// A variable that all functions of one invocation share.
#[derive(Clone, Copy)]
pub struct Variable<T, const N: usize>(Id, PhantomData<T>);

/// The bounds of what float variables hold at one point of the code. Those that are missing can hold anything.
#[derive(Clone, Default)]
pub(super) struct Bounds(FxHashMap<Id, [f32; 4]>);

impl Bounds {
    /// Widens the bounds for the point where this path meets another.
    pub fn join(&mut self, other: &Self) {
        self.0.retain(|variable, bounds| {
            let Some(other) = other.0.get(variable) else { return false };
            *bounds = std::array::from_fn(|at| bounds[at].max(other[at]));
            true
        });
    }

    pub fn forget(&mut self) {
        self.0.clear();
    }
}

/// A uniform block that is one array of integer vectors. Floats are cast from them, as the reverse could flush small
/// integers to zero.
#[derive(Clone, Copy)]
pub struct UniformBlock(Id);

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
        let bound = self.bounds.0.get(&variable.0).copied().unwrap_or([UNBOUNDED; 4]);
        self.value(Op::Load, &[variable.0]).bounded(|at| bound[at])
    }

    pub fn store<T: Scalar, const N: usize>(&mut self, variable: Variable<T, N>, value: Value<T, N>) {
        self.code.push(Op::Store, &[variable.0, value.id], &[]);
        if T::KIND == Kind::Float {
            self.bounds.0.insert(variable.0, std::array::from_fn(|at| value.bounds[at % N]));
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

    pub fn uniform_block(&mut self, set: u32, binding: u32, vectors: usize) -> UniformBlock {
        let (vector, length) = (self.type_of::<i32, 4>(), self.constant([vectors as i32]));
        let array = self.intern(Op::TypeArray, None, &[vector, length.id]);
        self.decorate(array, Decoration::ArrayStride, &[16]);
        let block = self.intern(Op::TypeStruct, None, &[array]);
        self.decorate(block, Decoration::Block, &[]);
        self.decorations.push(Op::MemberDecorate, &[block, 0, Decoration::Offset as u32, 0], &[]);
        UniformBlock(self.bound_resource(block, StorageClass::Uniform, set, binding))
    }

    pub fn load_from(&mut self, block: UniformBlock, index: Int) -> Value<i32, 4> {
        let (vector, member) = (self.type_of::<i32, 4>(), self.constant([0]));
        let pointer = self.intern(Op::TypePointer, None, &[StorageClass::Uniform as u32, vector]);
        let element = self.instruction(Op::AccessChain, pointer, &[block.0, member.id, index.id]);
        self.value(Op::Load, &[element])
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
