//! The search engines that piggybank's log functions know, by host name without `www.`.

/// Countries by the last part of Google's hosts and the first part of Bing's.
const COUNTRIES: &str = "ad Andorra,ae United Arab Emirates,af Afghanistan,ag Antigua and Barbuda,ai Anguilla,\
    am Armenia,ar Argentina,as American Samoa,at Austria,au Australia,az Azerbaijan,ba Bosnia and Herzegovina,\
    bd Bangladesh,be Belgium,bg Bulgaria,bh Bahrain,bi Burundi,bn Brunei Darussalam,bo Bolivia,br Brazil,\
    bs Bahamas,bw Botswana,bz Belize,ca Canada,cc Cocos Islands,cd Dem Rep of Congo,cg Rep of Congo,\
    ch Switzerland,ci Ivory Coast,ck Cook Islands,cl Chile,cn China,co Colombia,cr Costa Rica,cu Cuba,\
    cz Czech Rep,de Germany,dj Djibouti,dk Denmark,dm Dominica,do Dominican Rep,ec Ecuador,ee Estonia,eg Egypt,\
    es Spain,et Ethiopia,fi Finland,fj Fiji,fm Micronesia,fr France,gd Grenada,ge Georgia,gf French Guiana,\
    gg Guernsey,gh Ghana,gi Gibraltar,gl Greenland,gm Gambia,gp Guadeloupe,gr Greece,gt Guatemala,gy Guyana,\
    hk Hong Kong,hn Honduras,hr Croatia,ht Haiti,hu Hungary,id Indonesia,ie Ireland,il Israel,im Isle of Man,\
    in India,is Iceland,it Italy,je Jersey,jm Jamaica,jo Jordan,jp Japan,ke Kenya,kg Kyrgyzstan,kh Cambodia,\
    ki Kiribati,kr South Korea,kz Kazakhstan,la Laos,li Liechtenstein,lk Sri Lanka,ls Lesotho,lt Lithuania,\
    lu Luxembourg,lv Latvia,ly Libya,ma Morocco,md Moldova,mn Mongolia,ms Montserrat,mt Malta,mu Mauritius,\
    mv Maldives,mw Malawi,mx Mexico,my Malaysia,na Namibia,nf Norfolk Island,ng Nigeria,ni Nicaragua,\
    nl Netherlands,no Norway,np Nepal,nr Nauru,nu Niue,nz New Zealand,om Oman,pa Panama,pe Peru,ph Philippines,\
    pk Pakistan,pl Poland,pn Pitcairn Islands,pr Puerto Rico,pt Portugal,py Paraguay,qa Qatar,ro Romania,\
    ru Russia,rw Rwanda,sa Saudi Arabia,sb Solomon Islands,sc Seychelles,se Sweden,sg Singapore,sh Saint Helena,\
    si Slovenia,sk Slovakia,sm San Marino,sn Senegal,sr Suriname,st Sao Tome,sv El Salvador,th Thailand,\
    tj Tajikistan,tk Tokelau,tm Turkmenistan,to Tonga,tp East Timor,tr Turkey,tt Trinidad and Tobago,tv Tuvalu,\
    tw Taiwan,ug Uganda,uk UK,us US,uy Uruguay,uz Uzbekistan,ve Venezuela,vg British Virgin Islands,\
    vi US Virgin Islands,vn Vietnam,vu Vanuatu,ws Samoa,za South Africa,zm Zambia,zw Zimbabwe,\
    biz dot biz,info dot info,jobs dot jobs,mobi dot mobi,net dot net";

/// The other hosts, each with the name that scripts know it by.
const ENGINES: &str = "google.com Google,blogsearch.google.com Google Blogsearch,bing.com Bing,ssl.bing.com Bing,\
    search.yahoo.com Yahoo!,search.yahoo.co.jp Yahoo Japan,search.yahoo.jp Yahoo! Japan,\
    uk.search.yahoo.com Yahoo! UK,search.msn.com MSN,search.msn.co.uk MSN UK,search.arabia.msn.com MSN Arabia,\
    search.prodigy.msn.com MSN Prodigy,search.live.com Live.com,ask.com Ask dot com,uk.ask.com Ask UK,\
    aolsearch.aol.com AOL Search,search.aol.co.uk AOL UK,altavista.com Altavista,uk.altavista.com Altavista UK,\
    search.lycos.com Lycos,search.lycos.co.uk Lycos UK,buscador.lycos.es Lycos ES,lycos.it Lycos IT,\
    excite.com Excite,excite.it Excite IT,alltheweb.com AllTheWeb,cuil.com Cuil,hotbot.com HotBot,mamma.com Mamma,\
    netscape.com Netscape,soso.com Soso,technorati.com Technorati,feedster.com Feedster,\
    blogs.icerocket.com IceRocket,search.bbc.co.uk BBC Search,search.conduit.com Conduit,\
    search.icq.com ICQ dot com,search.myway.com MyWay,search.mywebsearch.com My Web Search,\
    search.sweetim.com Sweetim,as.starware.com Starware,blueyonder.co.uk Blueyonder,gps.virgin.net Virgin Search,\
    search.virginmedia.com VirginMedia,search.ntlworld.com NTLWorld,search.orange.co.uk Orange Search,\
    mirago.co.uk Mirago UK,tesco.net Tesco Search,tiscali.co.uk Tiscali UK,abacho.com Abacho,\
    suche.fireball.de Fireball DE,suche.t-online.de T-Online,suche.web.de Suche DE,busca.orange.es Orange ES,\
    buscador.terra.es Terra ES,buscar.ozu.es Ozu ES,alice.it Alice.it,categorico.it Categorico IT,\
    fastweb.it Fastweb IT,godado.com Godado,godado.it Godado (IT),ilmotore.com ilMotore,kataweb.it Kataweb IT,\
    libero.it Libero IT,simpatico.ws Simpatico IT,thespider.it TheSpider IT,ithaki.net Ithaki,\
    megasearching.net Megasearching";

fn find(table: &'static str, key: &str) -> Option<&'static str> {
    table.split(',').find_map(|entry| entry.strip_prefix(key)?.strip_prefix(' '))
}

pub(super) fn engine_name(site: &str) -> Option<String> {
    let google = || {
        let ending = site.strip_prefix("google.")?;
        let country = ending.strip_prefix("co.").or(ending.strip_prefix("com.")).unwrap_or(ending);
        Some(format!("Google {}", find(COUNTRIES, country)?))
    };
    let bing = || Some(format!("Bing {}", find(COUNTRIES, site.strip_suffix(".bing.com")?)?));
    find(ENGINES, site).map(str::to_owned).or_else(google).or_else(bing)
}

pub(super) fn takes_search_terms(site: &str) -> bool {
    site.contains("google.co") || site.contains("search.yahoo") || engine_name(site).is_some()
}
