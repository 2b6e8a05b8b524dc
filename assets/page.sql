CREATE TABLE `page` (
  `page_id` int unsigned NOT NULL,
  `page_namespace` int NOT NULL,
  `page_title` varbinary(255) NOT NULL,
  `page_is_redirect` tinyint unsigned NOT NULL
);
INSERT INTO `page` VALUES
(1,0,'Mercury_(planet)',0),
(2,0,'Mercury_(element)',0),
(3,0,'Mercury_(mythology)',0),
(4,0,'Venus',0),
(5,0,'Sun',0),
(6,0,'Paris',0),
(7,0,'France',0),
(8,0,'Seine',0),
(9,0,'Quicksilver',1),
(10,0,'Mercury',0);
-- Dump completed
