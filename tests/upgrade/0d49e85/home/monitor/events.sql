BEGIN TRANSACTION;
CREATE TABLE counts (
            day INTEGER, java INTEGER, site TEXT, model TEXT, adapter TEXT,
            signal TEXT, stage TEXT, bucket INTEGER, times INTEGER, seconds REAL,
            PRIMARY KEY (day, java, site, model, adapter, signal, stage, bucket)
        );
INSERT INTO "counts" VALUES(20822,17,'','HuggingFaceTB/SmolLM2-135M','','swaps','',0,2,0.0);
INSERT INTO "counts" VALUES(20822,0,'','HuggingFaceTB/SmolLM2-135M','','swaps','',0,1,0.0);
INSERT INTO "counts" VALUES(20822,17,'statement','HuggingFaceTB/SmolLM2-135M','team/shop17 + team/project','requests','',0,1,0.0);
INSERT INTO "counts" VALUES(20822,17,'statement','HuggingFaceTB/SmolLM2-135M','team/shop17 + team/project','latency','context',2,1,4.2825343000004068017e-02);
INSERT INTO "counts" VALUES(20822,17,'statement','HuggingFaceTB/SmolLM2-135M','team/shop17 + team/project','latency','decoding',1,1,1.38131229999771676375e-02);
INSERT INTO "counts" VALUES(20822,17,'statement','HuggingFaceTB/SmolLM2-135M','team/shop17 + team/project','latency','total',3,1,5.87380570000277657527e-02);
CREATE TABLE libraries (module TEXT, name TEXT, time REAL, PRIMARY KEY (module, name));
INSERT INTO "libraries" VALUES('38140d366bcfccdc','',1.79909010673109531408e+09);
INSERT INTO "libraries" VALUES('38140d366bcfccdc','*',1.79909010673109531408e+09);
CREATE TABLE scores (
            time REAL, workspace TEXT, module TEXT, file TEXT,
            java INTEGER, model_hash TEXT, level_adapter TEXT, project_adapter TEXT,
            site TEXT, model TEXT, adapter TEXT,
            exact INTEGER, log_loss REAL, marks TEXT, is_novel INTEGER, git_commit TEXT
        , kind TEXT DEFAULT '', module_name TEXT DEFAULT '', built_in TEXT DEFAULT 'null', trial TEXT DEFAULT 'null');
INSERT INTO "scores" VALUES(1.79909010682619500162e+09,'/code/shop','eea4191301c7fc1a','026120949bf9c245',17,'76eefe55eb08082b','6c9bbb19e60212fa8d97ae4351475e7bac79eae88380a856da5d0b2ad670c48e','7ce39722e7f06f29f6c2f738718ab4860c1745316ab9f6f5d952bc926d3af472','','HuggingFaceTB/SmolLM2-135M','team/shop17 + team/project',0,3.80295280516147613534e+01,'[]',0,'','statement','','null','[["7ce39722e7f06f29f6c2f738718ab4860c1745316ab9f6f5d952bc926d3af472", 0, "/code/shop"], [false, 43.7447714805603]]');
INSERT INTO "scores" VALUES(1.79909010685982465741e+09,'/code/shop','eea4191301c7fc1a','026120949bf9c245',17,'76eefe55eb08082b','6c9bbb19e60212fa8d97ae4351475e7bac79eae88380a856da5d0b2ad670c48e','7ce39722e7f06f29f6c2f738718ab4860c1745316ab9f6f5d952bc926d3af472','','HuggingFaceTB/SmolLM2-135M','team/shop17 + team/project',0,5.95988931059837341325e+01,'["List.of"]',0,'','idiom','','null','[["7ce39722e7f06f29f6c2f738718ab4860c1745316ab9f6f5d952bc926d3af472", 0, "/code/shop"], [false, 60.966804668307304]]');
CREATE TABLE serving (model TEXT, place TEXT, java INTEGER, adapter TEXT);
INSERT INTO "serving" VALUES('HuggingFaceTB/SmolLM2-135M','378f6d840b7d5a79',17,'6c9bbb19e60212fa8d97ae4351475e7bac79eae88380a856da5d0b2ad670c48e');
INSERT INTO "serving" VALUES('HuggingFaceTB/SmolLM2-135M','0a7078f51f3ae239',8,'41e15aa0b44653831ecc7688e0ab7600282886ef647aae5170ac5ebba03b8933');
INSERT INTO "serving" VALUES('HuggingFaceTB/SmolLM2-135M','',0,'');
INSERT INTO "serving" VALUES('HuggingFaceTB/SmolLM2-135M','c802fce731c58fe2',0,'7ce39722e7f06f29f6c2f738718ab4860c1745316ab9f6f5d952bc926d3af472');
INSERT INTO "serving" VALUES('HuggingFaceTB/SmolLM2-135M','4c24af241eb3a837',17,'c8dfcf1dc36a063f8f83c06e307442bc9756e963ee7681abb69964746c62c83c');
COMMIT;
PRAGMA user_version = 2;
