<?xml version="1.0"?>
<!-- The three nodes of Table 1 in "Resource Discovery in Grid Computing" (Laxmi and Somasundaram).
     gridmarket match, with the weighted rank, scores them 0.74, 0.788 and 0.992. -->
<node_states>
  <node>
    <node_id>1</node_id>
    <Resources>
      <cpu><cpu_speed>1.8GHz</cpu_speed><cpu_load>50%</cpu_load></cpu>
      <memory><ram_size>256MB</ram_size><ram_usage>50%</ram_usage></memory>
    </Resources>
  </node>
  <node>
    <node_id>2</node_id>
    <Resources>
      <cpu><cpu_speed>2.6GHz</cpu_speed><cpu_load>70%</cpu_load></cpu>
      <memory><ram_size>512MB</ram_size><ram_usage>60%</ram_usage></memory>
    </Resources>
  </node>
  <node>
    <node_id>3</node_id>
    <Resources>
      <cpu><cpu_speed>1.2GHz</cpu_speed><cpu_load>40%</cpu_load></cpu>
      <memory><ram_size>512MB</ram_size><ram_usage>30%</ram_usage></memory>
    </Resources>
  </node>
</node_states>
