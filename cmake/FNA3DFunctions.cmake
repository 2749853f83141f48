# fnavk_add_effect(TARGET SOURCE) assembles NAME.fxa to NAME.fxb, in the current binary folder, before TARGET is built.
function(fnavk_add_effect target source)
    if(CMAKE_CROSSCOMPILING)
        # The command that was built with the library cannot run on this machine.
        find_program(FNAVK_HOST_COMMAND fnavk NO_CMAKE_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
        set(command "${FNAVK_HOST_COMMAND}")
    elseif(TARGET FNA3D::fnavk)
        set(command FNA3D::fnavk)
    else()
        message(FATAL_ERROR "fnavk_add_effect needs the fnavk command: build fnavk with -DFNAVK_BUILD_COMMAND=ON")
    endif()
    get_filename_component(source "${source}" ABSOLUTE)
    get_filename_component(name "${source}" NAME_WLE)
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}.fxb")
    add_custom_command(OUTPUT "${output}"
        COMMAND "${command}" assemble "${source}" --output "${output}"
        DEPENDS "${source}" "${command}"
        VERBATIM)
    target_sources(${target} PRIVATE "${output}")
endfunction()
