<profile_xml><definitions thread="*">
<metric id="0"><name>CYCLES</name></metric><metric id="1"><name>TIME</name></metric>
<event id="0"><name><![CDATA[f<int>]]></name><group>TAU_DEFAULT</group></event>
<userevent id="0"><name>a &amp; b</name></userevent>
</definitions></profile_xml>
<profile_xml><thread id="t" node="1" context="0" thread="0">
<metadata><attribute><name>Starting Timestamp</name><value>17</value></attribute></metadata></thread>
<definitions thread="t"><event id="1"><name>MPI_Init()</name><group>MPI</group></event></definitions>
<profile thread="t"><interval_data metrics="0 1 ">
0 1 1 10 30 400 900
1 1 0 20 20 500 500
</interval_data><atomic_data>
0 2 10.75 5.375 8.0625 144.453125
</atomic_data></profile></profile_xml>
