//! Cached descriptor sets and samplers.
//!
//! A set is written once and found again by its contents. Pools are added as needed, and dropped together when most
//! sets must be stale.

use std::sync::Arc;

use ash::vk::{self, DescriptorType as Type};
use rustc_hash::FxHashMap;

use super::resources::{BufferEntry, Serial};
use crate::log;
use crate::recorder::{IdMap, ImageId};
use crate::vulkan::core::{Features, Garbage, Owned, Result, attempt, conv};
use crate::vulkan::pipeline::{CONSTANTS_RANGE, CONSTANTS_SET, PipelineLayout, textures_set};
use crate::xna::{PIXEL_SAMPLERS, Sampler, SamplerState, Stage, TextureFilter, VERTEX_SAMPLERS};

const SETS_IN_POOL: u32 = 256;
/// Sets that may be cached, beyond a few for each live image.
const SPARE_SETS: usize = 4096;
/// Kept from one recording to the next, if the device allows three times as many.
const MAX_SAMPLERS: usize = 1024;
/// Every filter with every choice of three address modes.
const PLAIN_SAMPLERS: usize = 9 * 27;

#[derive(Clone, Copy, Default)]
pub struct TextureBinding {
    pub register: u8,
    pub image: ImageId,
    pub serial: Serial,
    pub view: vk::ImageView,
    pub sampler: Sampler,
}

type BindingKey = (u64, u64);

impl TextureBinding {
    #[inline(always)]
    fn key(&self, stage: Stage) -> BindingKey {
        (self.serial << 8 | (stage as u64) << 4 | u64::from(self.register), self.sampler.0)
    }
}

pub struct Descriptors {
    pub layout: Arc<PipelineLayout>,
    pools: Vec<Owned<vk::DescriptorPool>>,
    sets_left: u32,
    pages: FxHashMap<(Serial, u32), vk::DescriptorSet>,
    texture_lists: FxHashMap<Vec<BindingKey>, vk::DescriptorSet>,
    /// By image, the last set that held it alone. That is what sprites have, and it is found without hashing.
    single_textures: IdMap<(BindingKey, vk::DescriptorSet)>,
    key: Vec<BindingKey>,
    samplers: FxHashMap<Sampler, Owned<vk::Sampler>>,
}

impl Descriptors {
    pub fn new(layout: Arc<PipelineLayout>) -> Self {
        Self {
            layout,
            pools: vec![],
            sets_left: 0,
            pages: Default::default(),
            single_textures: Default::default(),
            texture_lists: Default::default(),
            key: vec![],
            samplers: Default::default(),
        }
    }

    /// `number` is that of one of the two sets of constants.
    pub fn constants(&mut self, number: u32, page: &BufferEntry) -> Result<vk::DescriptorSet> {
        if let Some(&set) = self.pages.get(&(page.serial, number)) {
            return Ok(set);
        }
        let set = self.allocate(number)?;
        let (kind, bindings) =
            if number == CONSTANTS_SET { (Type::UNIFORM_BUFFER_DYNAMIC, 2) } else { (Type::STORAGE_BUFFER_DYNAMIC, 1) };
        let buffer = [vk::DescriptorBufferInfo::default().buffer(page.handle).range(CONSTANTS_RANGE.into())];
        let write = vk::WriteDescriptorSet::default().dst_set(set).descriptor_type(kind);
        let writes = [0, 1].map(|binding| write.dst_binding(binding).buffer_info(&buffer));
        // SAFETY: the set is new, and pages of constants are padded by the range.
        unsafe { self.layout.handle.context.device.update_descriptor_sets(&writes[..bindings], &[]) };
        self.pages.insert((page.serial, number), set);
        Ok(set)
    }

    /// `bindings` is not empty.
    #[inline(always)]
    pub fn textures(&mut self, stage: Stage, bindings: &[TextureBinding]) -> Result<vk::DescriptorSet> {
        if let [only] = bindings
            && let Some(&(key, set)) = self.single_textures.get(only.image)
            && key == only.key(stage)
        {
            return Ok(set);
        }
        self.look_up_textures(stage, bindings)
    }

    #[inline(never)]
    fn look_up_textures(&mut self, stage: Stage, bindings: &[TextureBinding]) -> Result<vk::DescriptorSet> {
        self.key.clear();
        self.key.extend(bindings.iter().map(|binding| binding.key(stage)));
        let set = match self.texture_lists.get(&self.key) {
            Some(&set) => set,
            None => {
                let set = self.write_textures(stage, bindings)?;
                self.texture_lists.insert(self.key.clone(), set);
                set
            }
        };
        if let [only] = bindings {
            self.single_textures.insert(only.image, (only.key(stage), set));
        }
        Ok(set)
    }

    #[cold]
    fn write_textures(&mut self, stage: Stage, bindings: &[TextureBinding]) -> Result<vk::DescriptorSet> {
        let set = self.allocate(textures_set(stage))?;
        // Some drivers read every binding of a set, so those that the shader does not sample repeat the first.
        for register in 0..if stage == Stage::Pixel { PIXEL_SAMPLERS } else { VERTEX_SAMPLERS } as u8 {
            let binding = bindings.iter().find(|binding| binding.register == register).unwrap_or(&bindings[0]);
            let image = [vk::DescriptorImageInfo {
                sampler: self.sampler(binding.sampler)?,
                image_view: binding.view,
                image_layout: vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL,
            }];
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(register.into())
                .descriptor_type(Type::COMBINED_IMAGE_SAMPLER)
                .image_info(&image);
            // SAFETY: the set is new, and the view and sampler are alive.
            unsafe { self.layout.handle.context.device.update_descriptor_sets(&[write], &[]) };
        }
        Ok(set)
    }

    fn sampler(&mut self, packed: Sampler) -> Result<vk::Sampler> {
        if let Some(sampler) = self.samplers.get(&packed) {
            return Ok(**sampler);
        }
        let state = packed.unpack();
        let (context, (min, mag, mip)) = (&self.layout.handle.context, conv::filters(state.filter));
        let ([u, v, w], limits) = (state.address.map(conv::address_mode), context.limits());
        let plain = SamplerState { max_anisotropy: 0, max_mip_level: 0, lod_bias: 0, ..state };
        if state != plain && self.samplers.len() + PLAIN_SAMPLERS >= limits.max_sampler_allocation_count as usize {
            log::warn_once!("a frame has more sampler states than this device allows: some lose their mip settings");
            return self.sampler(plain.pack());
        }
        let most_bias = limits.max_sampler_lod_bias;
        let info = vk::SamplerCreateInfo::default()
            .min_filter(min)
            .mag_filter(mag)
            .mipmap_mode(mip)
            .address_mode_u(u)
            .address_mode_v(v)
            .address_mode_w(w)
            .mip_lod_bias((f32::from(state.lod_bias) * SamplerState::BIAS_STEP).max(-most_bias).min(most_bias))
            .anisotropy_enable(state.filter == TextureFilter::Anisotropic && context.has(Features::ANISOTROPY))
            .max_anisotropy(f32::from(state.max_anisotropy).min(limits.max_sampler_anisotropy).max(1.0))
            .min_lod(state.max_mip_level.into())
            .max_lod(vk::LOD_CLAMP_NONE);
        // SAFETY: every value is within the device's limits.
        let sampler = context.own(|device| unsafe { device.create_sampler(&info, None) })?;
        Ok(**self.samplers.entry(packed).or_insert(sampler))
    }

    fn allocate(&mut self, set: u32) -> Result<vk::DescriptorSet> {
        // A driver may call a pool exhausted before its count is reached.
        if self.sets_left > 0
            && let Ok(set) = self.allocate_from_last_pool(set)
        {
            return Ok(set);
        }
        let sizes = [
            (Type::COMBINED_IMAGE_SAMPLER, PIXEL_SAMPLERS as u32),
            (Type::UNIFORM_BUFFER_DYNAMIC, 2),
            (Type::STORAGE_BUFFER_DYNAMIC, 1),
        ]
        .map(|(ty, count)| vk::DescriptorPoolSize { ty, descriptor_count: count * SETS_IN_POOL });
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(SETS_IN_POOL).pool_sizes(&sizes);
        let context = self.layout.handle.context.clone();
        let mut tries_left = 2;
        loop {
            // SAFETY: a plain creation.
            self.pools.push(context.own(|device| unsafe { device.create_descriptor_pool(&info, None) })?);
            context.statistics.descriptor_pools.add(1);
            self.sets_left = SETS_IN_POOL;
            match self.allocate_from_last_pool(set) {
                Err(error) if tries_left > 0 && !error.is_out_of_memory() => tries_left -= 1,
                outcome => return outcome,
            }
        }
    }

    fn allocate_from_last_pool(&mut self, set: u32) -> Result<vk::DescriptorSet> {
        let (layouts, pool) = ([*self.layout.set_layouts[set as usize]], &self.pools[self.pools.len() - 1]);
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(**pool).set_layouts(&layouts);
        // SAFETY: only this thread uses the pool.
        let sets =
            attempt("vkAllocateDescriptorSets", || unsafe { pool.context.device.allocate_descriptor_sets(&info) })?;
        self.sets_left -= 1;
        Ok(sets[0])
    }

    /// Drops the caches, between recordings, if they have outgrown what is alive.
    pub fn trim(&mut self, live_images: usize, garbage: &mut Garbage) {
        let context = &self.layout.handle.context;
        let too_many_samplers =
            self.samplers.len() > MAX_SAMPLERS.min(context.limits().max_sampler_allocation_count as usize / 3);
        if too_many_samplers {
            // Their number is limited, so they cannot wait in the garbage.
            context.wait_idle();
            self.samplers.clear();
        }
        if too_many_samplers || self.pools.len() * SETS_IN_POOL as usize > SPARE_SETS + 4 * live_images {
            context.statistics.descriptor_pools.subtract(self.pools.len() as u64);
            garbage.push(Box::new(std::mem::take(&mut self.pools)));
            self.pages.clear();
            self.single_textures.clear();
            self.texture_lists.clear();
            self.sets_left = 0;
        }
    }
}
