# fnavk_add_effect(TARGET SOURCE) assembles NAME.fxa to NAME.fxb, in the current binary folder, before TARGET is built.
function(fnavk_add_effect target source)
    if(NOT TARGET FNA3D::fnavk)
        message(FATAL_ERROR "fnavk_add_effect needs the fnavk command: build fnavk with -DFNAVK_BUILD_COMMAND=ON")
    endif()
    get_filename_component(source "${source}" ABSOLUTE)
    get_filename_component(name "${source}" NAME_WLE)
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}.fxb")
    add_custom_command(OUTPUT "${output}"
        COMMAND FNA3D::fnavk assemble "${source}" --output "${output}"
        DEPENDS "${source}" FNA3D::fnavk
        VERBATIM)
    target_sources(${target} PRIVATE "${output}")
endfunction()
