# shellcheck shell=bash disable=SC2154
# Drivers other than lavapipe.

# Mesa's drm-shim stands in for the kernel, so the Steam Deck's driver compiles and submits. Nothing is drawn.
on_steam_deck() {
    local libraries=$conda/radv/usr/lib/x86_64-linux-gnu
    debian_tree radv amd64 {mesa-vulkan-drivers,mesa-drm-shim,libdrm2,libdrm-amdgpu1}/bookworm-backports
    mkdir -p "$conda/radv/path"
    ln -sf "$libraries"/{libvulkan_radeon.so,libdrm*.so.?} "$conda/radv/path"
    on_recent_vulkan env AMDGPU_GPU_ID=vangogh LD_PRELOAD="$libraries/libamdgpu_noop_drm_shim.so" \
        VK_DRIVER_FILES="$conda/radv/usr/share/vulkan/icd.d/radeon_icd.json" MESA_SHADER_CACHE_DISABLE=true \
        LD_LIBRARY_PATH="$conda/radv/path:$conda/graphics/lib" FNA3D_VULKAN_PIPELINE_CACHE_FILE_NAME= "$@"
}

on_swiftshader() {
    debian_tree swiftshader amd64 chromium-common
    on_recent_vulkan env VK_DRIVER_FILES="$conda/swiftshader/usr/lib/chromium/vk_swiftshader_icd.json" "$@"
}

# play_validated TRACE fails on any warning, which is how validation messages arrive.
play_validated() {
    on_steam_deck "$fnavk" replay --headless --debug "$1" &> "$scratch/played" || { cat "$scratch/played" && return 1; }
    grep 'RADV VANGOGH' "$scratch/played" > /dev/null
    if grep -E 'Vulkan validation:|nothing is validated' "$scratch/played"; then
        die "$1 is not valid on RADV"
    fi
    echo "$(basename "$1"): $(grep '^Played' "$scratch/played")"
}

step_radv() {
    local fnavk trace
    fnavk=$(host_command)
    on_steam_deck "$fnavk" info | tee "$scratch/info"
    grep -q "workaround: blend state" "$scratch/info"

    cmake_build "$target/c_tests" dev > /dev/null
    (cd "$target/c_tests/c_tests" && FNAVK_TRACE=$scratch/frame.trace ./frame)
    play_validated "$scratch/frame.trace"
    has_corpus "the games on RADV" || return 0
    # The shim answers no query, so a game that waits for one cannot be among these.
    for trace in dr-figures-msaa fna-video nez-{deferred-2d,stencil-shadows} \
        xna-{2d-shaders,bloom-msaa,particles-3d,platformer,reach-stock-effects,shadow-mapping,sprite-effects,stencil-craters}; do
        play_validated "$corpus/traces/$trace.bin.zst"
    done
}

step_swiftshader() {
    on_swiftshader cargo test --locked --test gpu -- \
        {backbuffer,blending,clears,depth_stencil,effects,formats,geometry,rasterizer,samplers,targets,textures}::
}
