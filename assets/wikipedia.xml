<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="en">
  <siteinfo>
    <sitename>Wikipedia</sitename>
    <dbname>enwiki</dbname>
    <base>https://en.wikipedia.org/wiki/Main_Page</base>
    <case>first-letter</case>
    <namespaces>
      <namespace key="0" case="first-letter" />
      <namespace key="6" case="first-letter">File</namespace>
      <namespace key="10" case="first-letter">Template</namespace>
      <namespace key="14" case="first-letter">Category</namespace>
    </namespaces>
  </siteinfo>
  <page>
    <title>Mercury (planet)</title>
    <ns>0</ns>
    <id>1</id>
    <revision>
      <id>101</id>
      <text xml:space="preserve">'''Mercury''' is the smallest planet and the nearest to the [[Sun]]. Its orbit lies inside that of [[Venus]], and craters cover its surface. It is named after the god [[Mercury (mythology)|Mercury]].</text>
    </revision>
  </page>
  <page>
    <title>Mercury (element)</title>
    <ns>0</ns>
    <id>2</id>
    <revision>
      <id>102</id>
      <text xml:space="preserve">'''Mercury''', or '''quicksilver''', is a toxic metal that is liquid at room temperature. Thermometers used to be filled with it. Like the planet [[Mercury (planet)|Mercury]], it has the name of a [[Mercury (mythology)|Roman god]].</text>
    </revision>
  </page>
  <page>
    <title>Mercury (mythology)</title>
    <ns>0</ns>
    <id>3</id>
    <revision>
      <id>103</id>
      <text xml:space="preserve">'''Mercury''' is the Roman god of trade and the messenger of the gods. Statues show him with winged sandals. The liquid metal [[Mercury (element)|mercury]] bears his name.</text>
    </revision>
  </page>
  <page>
    <title>Venus</title>
    <ns>0</ns>
    <id>4</id>
    <revision>
      <id>104</id>
      <text xml:space="preserve">'''Venus''' is the second planet from the [[Sun]]. Its thick clouds make it hotter than [[Mercury (planet)|Mercury]], whose orbit is smaller. Neither planet has a moon.</text>
    </revision>
  </page>
  <page>
    <title>Sun</title>
    <ns>0</ns>
    <id>5</id>
    <revision>
      <id>105</id>
      <text xml:space="preserve">The '''Sun''' is the star that the planets orbit. Telescopes in [[Paris]] have watched [[Mercury (planet)|Mercury]] and [[Venus]] cross its disc.</text>
    </revision>
  </page>
  <page>
    <title>Paris</title>
    <ns>0</ns>
    <id>6</id>
    <revision>
      <id>106</id>
      <text xml:space="preserve">'''Paris''' is the capital of [[France]]. The city lies on the [[Seine]].

== Science ==
Its observatory was built to study the [[Sun]] and the planets. Early barometers there held [[quicksilver]].</text>
    </revision>
  </page>
  <page>
    <title>France</title>
    <ns>0</ns>
    <id>7</id>
    <revision>
      <id>107</id>
      <text xml:space="preserve">'''France''' is a country in western Europe. Its government sits in [[Paris]], on the river [[Seine]].</text>
    </revision>
  </page>
  <page>
    <title>Seine</title>
    <ns>0</ns>
    <id>8</id>
    <revision>
      <id>108</id>
      <text xml:space="preserve">The '''Seine''' is a river in northern [[France]]. It flows through [[Paris]] on its way to the sea.</text>
    </revision>
  </page>
  <page>
    <title>Quicksilver</title>
    <ns>0</ns>
    <id>9</id>
    <redirect title="Mercury (element)" />
    <revision>
      <id>109</id>
      <text xml:space="preserve">#REDIRECT [[Mercury (element)]]</text>
    </revision>
  </page>
  <page>
    <title>Mercury</title>
    <ns>0</ns>
    <id>10</id>
    <revision>
      <id>110</id>
      <text xml:space="preserve">'''Mercury''' may mean:
* [[Mercury (planet)]]
* [[Mercury (element)]]
* [[Mercury (mythology)]]
{{Disambiguation}}</text>
    </revision>
  </page>
</mediawiki>
