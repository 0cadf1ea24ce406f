# Gathers the copyright notices of the code that is compiled into gridmarket, as Debian words them.

function(gridmarket_write_notices output)
  file(WRITE ${output} [[
gridmarket contains other people's code, under the notices below. Among it is D3, copyright
Mike Bostock, under the BSD 3-Clause licence, which also goes into every report that it writes.
]])
  # D3 is a bundle of modules, each with its own notice. The sandbox's runner links libc statically.
  set(contained node-d3 node-d3-* libarchive-dev libc6-dev libcereal-dev libcli11-dev
      libpcg-cpp-dev libspdlog-dev libsqlitecpp-dev libtomlplusplus-dev nlohmann-json3-dev
      robin-map-dev)
  foreach(package ${contained})
    file(GLOB notices /usr/share/doc/${package}/copyright)
    foreach(notice ${notices})
      cmake_path(GET notice PARENT_PATH folder)
      cmake_path(GET folder FILENAME name)
      file(READ ${notice} text)
      file(APPEND ${output} "\n==== ${name} ====\n\n${text}")
    endforeach()
  endforeach()
endfunction()
