//! What an earlier release stored must load whole. The samples here are never rewritten.

use crate::sandbox::Sandbox;

tests![
    orc_of_0_1_0_keeps_its_times_and_decimals,
    parquet_of_0_1_0_keeps_its_pig_types,
    a_bloom_filter_of_0_1_0_keeps_its_members
];

fn parquet_of_0_1_0_keeps_its_pig_types() {
    let sandbox = Sandbox::new();
    sandbox.file("in.parquet", include_bytes!("../../../../tests/stored/0.1.0.parquet"));
    assert_eq!(
        sandbox.script("a = LOAD 'in.parquet' USING ParquetLoader(); DESCRIBE a; DUMP a;").success(),
        "a: {n: int,at: datetime,big: biginteger,exact: bigdecimal,items: {item: (id: int,name: chararray)},counts: map[long]}\n\
         (1,2021-03-04T05:06:07.089Z,123456789012345678901,12.50,{(1,a),(2,)},[k#1])\n\
         (,,,,,)\n"
    );
}

fn orc_of_0_1_0_keeps_its_times_and_decimals() {
    let sandbox = Sandbox::new();
    sandbox.file("in.orc", include_bytes!("../../../../tests/stored/0.1.0.orc"));
    assert_eq!(
        sandbox.script("a = LOAD 'in.orc' USING OrcStorage(); DESCRIBE a; DUMP a;").success(),
        "a: {n: int,at: datetime,big: bigdecimal,exact: bigdecimal,items: {(id: int,name: chararray)},counts: map[long]}\n\
         (1,1969-12-31T23:59:59.500Z,123456789012345678901,12.5,{(1,a),(2,)},[k#1])\n\
         (,,,,,)\n"
    );
}

fn a_bloom_filter_of_0_1_0_keeps_its_members() {
    let sandbox = Sandbox::new();
    sandbox.file("filter.txt", "bloom:3:@DA@@@E@D@@HA@AA\n").file("a.txt", "1\n2\n3\n4\n5\n");
    let script = "f = LOAD 'filter.txt' AS (bits); a = LOAD 'a.txt' AS (n:int); r = FILTER a BY Bloom(f.bits, n); DUMP r;";
    assert_eq!(sandbox.script(script).success(), "(1)\n(2)\n(3)\n");
}
