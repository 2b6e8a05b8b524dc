CREATE TABLE `page_props` (
  `pp_page` int unsigned NOT NULL,
  `pp_propname` varbinary(60) NOT NULL,
  `pp_value` blob NOT NULL,
  `pp_sortkey` float DEFAULT NULL
);
INSERT INTO `page_props` VALUES
(1,'wikibase-shortdesc','planet closest to the Sun',NULL),(1,'wikibase_item','Q308',NULL),
(2,'wikibase-shortdesc','metal that is liquid at room temperature',NULL),(2,'wikibase_item','Q925',NULL),
(3,'wikibase-shortdesc','Roman messenger god',NULL),(3,'wikibase_item','Q1150',NULL),
(4,'wikibase-shortdesc','second planet from the Sun',NULL),(4,'wikibase_item','Q313',NULL),
(5,'wikibase-shortdesc','star of the Solar System',NULL),(5,'wikibase_item','Q525',NULL),
(6,'wikibase-shortdesc','capital of France',NULL),(6,'wikibase_item','Q90',NULL),
(7,'wikibase-shortdesc','country in western Europe',NULL),(7,'wikibase_item','Q142',NULL),
(8,'wikibase-shortdesc','river in northern France',NULL),(8,'wikibase_item','Q1471',NULL),
(10,'disambiguation','',NULL);
-- Dump completed
